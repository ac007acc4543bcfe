// The time that work takes, and what a process has used, from /proc.

import type { PromiseWithChild } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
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

/** As `cpuMsDuring`, for work that lasts only a few ticks, and in which no thread ends. */
export async function exactCpuMsDuring(
  server: ServerProcess,
  work: () => Promise<void>,
): Promise<number> {
  const threads = `/proc/${server.pid}/task`;
  const ran = (id: string): number => parseInt(readFileSync(`${threads}/${id}/schedstat`, "utf8"));
  const nanoseconds = (): number => readdirSync(threads).reduce((sum, id) => sum + ran(id), 0);
  const before = nanoseconds();
  await work();
  return (nanoseconds() - before) / 1e6;
}

/** Notes are indexed once they have been quiet for a while, and the server is idle after that. */
export async function untilIdle(server: ServerProcess): Promise<void> {
  const [windowMs, idleCpuMs] = [20_000, 200];
  let cpuMs = Infinity;
  while (cpuMs > idleCpuMs) cpuMs = await cpuMsDuring(server, () => sleep(windowMs));
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** `RssAnon` leaves out the pages of files, such as the program, which the kernel can drop. */
export function residentMiB(server: ServerProcess, field: "VmRSS" | "RssAnon" = "VmRSS"): number {
  return mebibytes(readFileSync(`/proc/${server.pid}/status`, "utf8"), field);
}

/** Waits for a command, and returns the most memory that it was seen to hold. */
export async function peakMiB(command: PromiseWithChild<unknown>): Promise<number> {
  let peak = 0;
  const watch = setInterval(async () => {
    // The file goes when the command ends.
    const status = await readFile(`/proc/${command.child.pid}/status`, "utf8").catch(() => "");
    peak = mebibytes(status, "VmHWM") || peak;
  }, 10);
  await command.finally(() => clearInterval(watch));
  return peak;
}

function mebibytes(status: string, field: string): number {
  return Number(status.match(new RegExp(`${field}:\\s+(\\d+)`))?.[1]) / 1024;
}

function cpuMs(server: ServerProcess): number {
  const stat = readFileSync(`/proc/${server.pid}/stat`, "utf8");
  const [user, kernel] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14);
  return (Number(user) + Number(kernel)) * MS_PER_TICK;
}
