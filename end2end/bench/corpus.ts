// Made-up notes whose words are as unevenly common as those of a real language.

import type { Random } from "../support/random.ts";

const VOCABULARY = 30_000;
const NOTE_BYTES = 5000;
const ONSETS = "b c d f g h k l m n p r s t v w br ch cl pr sh st th tr".split(" ");
const RIMES = "a e i o u ai an ar ea en er ing ion is it on or ou".split(" ");

export class Corpus {
  /** The commonest first. */
  private readonly words: string[];
  private readonly random: Random;

  constructor(random: Random) {
    this.random = random;
    const syllable = (): string => random.pick(ONSETS) + random.pick(RIMES);
    this.words = Array.from({ length: VOCABULARY }, (_, rank) =>
      Array.from({ length: rank < 100 ? 1 : 2 + random.below(2) }, syllable).join(""),
    );
  }

  /** By Zipf's law: a word is as common as one over its rank. */
  word(): string {
    return this.words[Math.floor(VOCABULARY ** (this.random.below(1e6) / 1e6)) - 1];
  }

  /** One that nearly every note has. */
  commonWord(): string {
    return this.words[this.random.below(20)];
  }

  rareWord(): string {
    return this.words[VOCABULARY - 1 - this.random.below(VOCABULARY / 2)];
  }

  chineseWord(): string {
    return String.fromCharCode(0x4e00 + this.random.below(100), 0x5000 + this.random.below(100));
  }

  title(): string {
    return this.sentence(4);
  }

  note(): string {
    let text = "";
    while (text.length < NOTE_BYTES) {
      text += `## ${this.sentence(3)}\n\n${this.sentence(90)}.\n\n${this.sentence(60)}.\n\n`;
      text += `- ${this.sentence(8)}\n- ${this.chineseWord()}${this.chineseWord()}\n\n`;
    }
    return text;
  }

  private sentence(words: number): string {
    return Array.from({ length: words }, () => this.word()).join(" ");
  }
}
