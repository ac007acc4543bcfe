// A disk under a server's data folder that a test can fill, without being root.

import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect } from "@playwright/test";
import type { Server } from "./server.ts";

interface Disk {
  /** For `ServerOptions`. */
  wrapper: string[];
  fill(server: Server): void;
  makeRoom(server: Server): void;
}

const MIB = 2 ** 20;
const MOUNT = `mount -t tmpfs -o size=${16 * MIB} small "$DATA_DIR" && exec "$0"`;

/** A small file system that only the server sees. */
const tmpfs: Disk = {
  wrapper: ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT],
  fill: (server) =>
    expect(() => writeFileSync(ballast(server), Buffer.alloc(16 * MIB))).toThrow("ENOSPC"),
  makeRoom: (server) => rmSync(ballast(server)),
};

/** For systems that allow no user namespaces: the kernel refuses each write to a file. */
const sizeLimit: Disk = {
  wrapper: ["sh", "-c", 'trap "" XFSZ && exec "$0"'],
  fill: ({ pid }) => execFileSync("prlimit", [`--pid=${pid}`, "--fsize=0:"]),
  makeRoom: ({ pid }) => execFileSync("prlimit", [`--pid=${pid}`, "--fsize=unlimited:"]),
};

export function fillableDisk(): Disk {
  const [program, ...args] = tmpfs.wrapper;
  const trial = spawnSync(program, [...args, "true"], { env: { DATA_DIR: tmpdir() } });
  return trial.status === 0 ? tmpfs : sizeLimit;
}

/** The data folder as the server sees it. */
export function visibleDataDir({ pid, dataDir }: Server): string {
  return `/proc/${pid}/root${dataDir}`;
}

function ballast(server: Server): string {
  return `${visibleDataDir(server)}/ballast`;
}
