// A collaborator made of the stock Hocuspocus provider and Yjs, on a socket of its own.

import { HocuspocusProvider, HocuspocusProviderWebsocket } from "@hocuspocus/provider";
import * as decoding from "lib0/decoding";
import WebSocket from "ws";
import * as Y from "yjs";
import type { Person } from "./api.ts";
import { MessageType, SyncStep, collabUrl, readFrame } from "./protocol.ts";
import { until } from "./wait.ts";

export class Peer {
  readonly doc: Y.Doc = new Y.Doc();
  readonly text: Y.Text = this.doc.getText("markdown");
  readonly provider: HocuspocusProvider;
  readonly socket: HocuspocusProviderWebsocket;
  /** The reasons given each time the server closed the note or the socket. */
  readonly closeReasons: string[] = [];
  /**
   * How many of the UTF-16 units inserted here, from the first on, the server has acknowledged.
   * It is counted on the wire, because the provider's own count can reach zero early.
   */
  acknowledged: number = 0;
  /** For each message that awaits its status, the span of this peer's clock that it carries. */
  private awaiting: { from: number; to: number }[] = [];

  constructor(url: string, name: string, token: () => Promise<string>) {
    this.socket = new HocuspocusProviderWebsocket({
      url,
      WebSocketPolyfill: this.watchedSocket(),
      delay: 100,
      minDelay: 100,
      maxDelay: 500,
    });
    this.provider = new HocuspocusProvider({
      websocketProvider: this.socket,
      name,
      document: this.doc,
      token,
      onClose: ({ event }) => this.closeReasons.push(event.reason),
    });
    this.provider.attach();
  }

  /** Opens a note as `person`, and waits for its text. */
  static async open(person: Person, noteId: string): Promise<Peer> {
    const peer = new Peer(collabUrl(person.site), noteId, () => person.collabToken(noteId));
    await peer.saved();
    return peer;
  }

  append(text: string): void {
    this.text.insert(this.text.length, text);
  }

  /** Waits until the note is loaded and the server has acknowledged every edit made here. */
  saved(): Promise<void> {
    return until(
      "the peer's edits are acknowledged",
      () => this.provider.synced && this.awaiting.length === 0 && this.acknowledged === this.clock,
    );
  }

  close(): void {
    this.provider.destroy();
    this.socket.destroy();
  }

  private get clock(): number {
    return Y.getState(this.doc.store, this.doc.clientID);
  }

  private watchedSocket(): typeof WebSocket {
    const opened = (): void => void (this.awaiting = []);
    const sent = this.onSent.bind(this);
    const received = this.onReceived.bind(this);
    return class extends WebSocket {
      constructor(url: string) {
        super(url);
        this.on("open", opened);
        this.on("message", (data: ArrayBuffer) => received(new Uint8Array(data)));
        // The provider drops its own listeners before it closes a socket that is still opening.
        this.on("error", () => {});
      }

      send(frame: Uint8Array): void {
        sent(frame);
        super.send(frame);
      }
    } as typeof WebSocket;
  }

  private onSent(bytes: Uint8Array): void {
    const frame = readFrame(bytes);
    if (frame?.type !== MessageType.Sync) return;
    const step = decoding.readVarUint(frame.payload);
    if (step === SyncStep.Missing) {
      this.awaiting.push({ from: 0, to: this.clock });
    } else if (step === SyncStep.Update) {
      const { from, to } = Y.parseUpdateMeta(decoding.readVarUint8Array(frame.payload));
      const id = this.doc.clientID;
      this.awaiting.push({ from: from.get(id) ?? 0, to: to.get(id) ?? 0 });
    }
  }

  private onReceived(bytes: Uint8Array): void {
    const frame = readFrame(bytes);
    if (frame?.type !== MessageType.Status) return;
    const span = this.awaiting.shift();
    if (span && decoding.readVarUint(frame.payload) === 1 && span.from <= this.acknowledged) {
      this.acknowledged = Math.max(this.acknowledged, span.to);
    }
  }
}
