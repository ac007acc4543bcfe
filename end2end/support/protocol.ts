// The frames of /collab, for what the stock provider cannot be made to send or tell.

import { once } from "node:events";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import WebSocket from "ws";
import type { Person } from "./api.ts";
import { until } from "./wait.ts";

export const MessageType = { Sync: 0, Auth: 2, Close: 7, Status: 8 } as const;
export const SyncStep = { StateVector: 0, Missing: 1, Update: 2 } as const;

export function collabUrl(site: string): string {
  return `${site.replace("http", "ws")}/collab`;
}

/** A frame's type and payload, or nothing for a one-byte ping. */
export function readFrame(
  bytes: Uint8Array,
): { type: number; payload: decoding.Decoder } | undefined {
  if (bytes.length <= 1) return undefined;
  const payload = decoding.createDecoder(bytes);
  decoding.readVarString(payload);
  return { type: decoding.readVarUint(payload), payload };
}

/** A signed-in connection to one note that sends whatever bytes it is given as an update. */
export class RawConnection {
  /** What the server has said: `authenticated`, `applied`, `refused` or `closed`. */
  private readonly answers: string[] = [];
  private readonly socket: WebSocket;
  private readonly noteId: string;

  private constructor(site: string, noteId: string) {
    this.noteId = noteId;
    this.socket = new WebSocket(collabUrl(site));
    this.socket.on("message", (bytes: Buffer) => this.onFrame(bytes));
    this.socket.on("close", () => this.answers.push("closed"));
    // A reset in the middle of a refused frame is reported by the close that follows.
    this.socket.on("error", () => {});
  }

  static async open(person: Person, noteId: string): Promise<RawConnection> {
    const token = await person.collabToken(noteId);
    const connection = new RawConnection(person.site, noteId);
    await once(connection.socket, "open");
    await connection.exchange(MessageType.Auth, 0, Buffer.from(token));
    return connection;
  }

  sendUpdate(update: Uint8Array): Promise<string> {
    return this.exchange(MessageType.Sync, SyncStep.Update, update);
  }

  get isClosed(): boolean {
    return this.answers.includes("closed");
  }

  /** Reads nothing more, but keeps pinging, so that the server does not take it for gone. */
  stopReading(): void {
    this.socket.pause();
    const pings = setInterval(() => this.socket.ping(), 5000);
    this.socket.on("close", () => clearInterval(pings));
  }

  close(): void {
    this.socket.terminate();
  }

  private async exchange(type: number, kind: number, bytes: Uint8Array): Promise<string> {
    const answered = this.answers.length;
    this.socket.send(
      encoding.encode((frame) => {
        encoding.writeVarString(frame, this.noteId);
        encoding.writeVarUint(frame, type);
        encoding.writeVarUint(frame, kind);
        encoding.writeVarUint8Array(frame, bytes);
      }),
    );
    await until("the server answers", () => this.answers.length > answered);
    return this.answers[answered];
  }

  private onFrame(bytes: Uint8Array): void {
    const frame = readFrame(bytes);
    if (frame?.type === MessageType.Auth) this.answers.push("authenticated");
    if (frame?.type === MessageType.Close) this.answers.push("closed");
    if (frame?.type === MessageType.Status) {
      this.answers.push(decoding.readVarUint(frame.payload) === 1 ? "applied" : "refused");
    }
  }
}
