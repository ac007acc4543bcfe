// An S3 store: SeaweedFS, on loopback alone.

import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServerProcess, freePort } from "./process.ts";

const PARTS = ["master", "volume", "filer", "s3"] as const;
const BUCKET = "knotwork";

type Ports = Record<(typeof PARTS)[number], { http: number; grpc: number }>;

export class Seaweed extends ServerProcess {
  private readonly folder: string;
  private readonly ports: Ports;

  private constructor(folder: string, ports: Ports) {
    const flags = [
      `-dir=${folder}`,
      "-ip=127.0.0.1",
      "-master.peers=none",
      "-master.telemetry=false",
      "-master.volumeSizeLimitMB=64",
      "-volume.minFreeSpace=0",
      "-s3",
      "-s3.port.iceberg=0",
      ...PARTS.map((part) => `-${part}.port=${ports[part].http}`),
      ...PARTS.map((part) => `-${part}.port.grpc=${ports[part].grpc}`),
    ];
    const keys = { AWS_ACCESS_KEY_ID: "knotwork", AWS_SECRET_ACCESS_KEY: randomUUID() };
    const env = { PATH: process.env.PATH ?? "", ...keys };
    super(["weed", "server", ...flags], env, `http://127.0.0.1:${ports.s3.http}/healthz`);
    this.folder = folder;
    this.ports = ports;
  }

  static async launch(): Promise<Seaweed> {
    const ports = {} as Ports;
    for (const part of PARTS) ports[part] = { http: await freePort(), grpc: await freePort() };
    const store = new Seaweed(await mkdtemp(join(tmpdir(), "knotwork-s3-")), ports);
    await store.start();
    return store;
  }

  /** Knotwork's settings for an empty place in the store. */
  newPlace(): Record<string, string> {
    return {
      STORAGE_URL: `s3://${BUCKET}/${randomUUID()}`,
      AWS_ENDPOINT: `http://127.0.0.1:${this.ports.s3.http}`,
      AWS_ALLOW_HTTP: "true",
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: this.env.AWS_ACCESS_KEY_ID,
      AWS_SECRET_ACCESS_KEY: this.env.AWS_SECRET_ACCESS_KEY,
    };
  }

  /** The names in a folder of a place, as the store's own file service lists them. */
  async list({ STORAGE_URL }: Record<string, string>, folder: string): Promise<string[]> {
    const buckets = `http://127.0.0.1:${this.ports.filer.http}/buckets/`;
    const headers = { accept: "application/json" };
    const response = await fetch(`${STORAGE_URL.replace("s3://", buckets)}/${folder}/`, {
      headers,
    });
    if (response.status === 404) return [];
    const { Entries } = (await response.json()) as { Entries: { FullPath: string }[] | null };
    return (Entries ?? []).map(({ FullPath }) => FullPath.split("/").pop()!).sort();
  }

  async remove(): Promise<void> {
    await this.stop("SIGKILL");
    // It has no setting for where these go.
    const sockets = PARTS.flatMap((part) => [
      `/tmp/seaweedfs-${part}-${this.ports[part].http}.sock`,
      `/tmp/seaweedfs-${part}-grpc-${this.ports[part].grpc}.sock`,
    ]);
    for (const path of [this.folder, ...sockets]) await rm(path, { recursive: true, force: true });
  }
}
