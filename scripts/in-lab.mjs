// npm run lab -- ENGINE COMMAND...
// Runs conformance/lab/lab with this checkout's bowline, and with the programs that are missing fetched.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { LAB, prepareLab, stop } from "./lab.mjs";

const args = process.argv.slice(2);
if (args.length < 2) stop("usage: npm run lab -- ENGINE COMMAND...");
const { env } = await prepareLab();
// A lab that is kept has to outlast the folder that prepareLab removes.
if (env.LAB_KEEP) env.TMPDIR = process.env.TMPDIR;
const [code] = await once(spawn(join(LAB, "lab"), args, { env, stdio: "inherit" }), "close");
process.exitCode = code ?? 1;
