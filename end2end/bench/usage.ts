// What a process has used, from /proc.

import { readFileSync } from "node:fs";
import type { ServerProcess } from "../support/process.ts";

const MS_PER_TICK = 10;

/** The CPU time, user and kernel, that the server spends while `work` runs. */
export async function cpuMsDuring(
  server: ServerProcess,
  work: () => Promise<void>,
): Promise<number> {
  const before = cpuMs(server);
  await work();
  return cpuMs(server) - before;
}

export function residentMiB(server: ServerProcess): number {
  const status = readFileSync(`/proc/${server.pid}/status`, "utf8");
  return Number(status.match(/VmRSS:\s+(\d+)/)?.[1]) / 1024;
}

function cpuMs(server: ServerProcess): number {
  const stat = readFileSync(`/proc/${server.pid}/stat`, "utf8");
  const [user, kernel] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14);
  return (Number(user) + Number(kernel)) * MS_PER_TICK;
}
