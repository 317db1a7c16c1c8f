// Builds the npm package's files in dist/. `npm pack` runs this first, on any system.

import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
/** Those that the target turns on. Stripping takes their list out of a module. */
const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int", "sign-ext", "reference-types", "multivalue"];

const script = fileURLToPath(import.meta.url);
process.chdir(dirname(script));
const root = realpathSync("../..");

/** @type {(message: string) => never} */
function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

/**
 * All output goes to stderr, since `npm pack --json` owns stdout.
 * @type {(program: string, ...rest: string[]) => void}
 */
function run(program, ...rest) {
  const { status, error } = spawnSync(program, rest, { stdio: ["ignore", 2, 2] });
  if (status !== 0) fail(`${program} ${rest[0]} failed${error ? `: ${error.message}` : ""}`);
}

/** @type {(path: string, than: string) => boolean} */
function isNewer(path, than) {
  return existsSync(path) && statSync(path).mtimeMs > statSync(than).mtimeMs;
}

/**
 * Only the compiler and the optimiser. The tools of the tests are in the workspace tools/.
 * @type {() => void}
 */
function installTools() {
  if (isNewer("node_modules/.package-lock.json", "package-lock.json")) return;
  // On Windows `npm` is a batch file, which only a shell can start.
  const npm = process.env.npm_execpath ?? fail("run this as: npm run prepack");
  run(process.execPath, npm, "ci", "--workspaces=false", "--no-dry-run", "--no-audit", "--no-fund");
}

/**
 * Whether the toolchain has the target, or rustup could add it.
 * @type {() => boolean}
 */
function addTarget() {
  const folder = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
  if (folder.status === 0 && existsSync(folder.stdout.trim())) return true;
  return spawnSync("rustup", ["target", "add", TARGET], { stdio: ["ignore", 2, 2], timeout: 300_000 }).status === 0;
}

/** @type {() => void} */
function compile() {
  // These would replace the flags in .cargo/config.toml.
  delete process.env.RUSTFLAGS;
  delete process.env.CARGO_ENCODED_RUSTFLAGS;
  // Panic locations would otherwise put the builder's folders into the modules.
  const folders = [root, process.env.CARGO_HOME ?? join(homedir(), ".cargo")];
  const remap = JSON.stringify(folders.map((folder) => `--remap-path-prefix=${folder}=`));
  const options = [
    "--quiet", "--profile", "wasm", "--locked", "--package", "pdfbound-wasm", "--package", "pdfbound-wasm-document",
    "--config", `target.${TARGET}.rustflags = ${remap}`,
  ];
  if (!process.env.PDFBOUND_NO_RUSTUP && addTarget()) {
    run("cargo", "build", "--target", TARGET, ...options);
  } else if (process.platform === "win32") {
    fail(`install Rust with rustup, and run: rustup target add ${TARGET}`);
  } else {
    // That function takes a whole toolchain from conda-forge.
    process.env.PDFBOUND_NO_RUSTUP = "1";
    run("bash", "-c", '. ../../.ci/tools.sh && cross_cargo "$@"', "bash", TARGET, "build", ...options);
  }
}

/** @type {(name: string, destination: string) => void} */
function optimise(name, destination) {
  const folder = resolve(process.env.CARGO_TARGET_DIR || join(root, "target"), TARGET, "wasm");
  const [built, small] = [join(folder, `${name}.wasm`), join(folder, `${name}.small`)];
  if (!isNewer(small, built) || !isNewer(small, script)) {
    const flags = ["-Oz", "--gufa", "-Oz", ...FEATURES.map((feature) => `--enable-${feature}`)];
    run(process.execPath, "node_modules/binaryen/bin/wasm-opt", ...flags, built, "-o", small);
  }
  copyFileSync(small, destination);
}

if (parseInt(process.versions.node) < 20) fail("install Node 20 or later");
installTools();
compile();
rmSync("dist", { recursive: true, force: true });
run(process.execPath, "node_modules/typescript/bin/tsc", "--project", "js");
optimise("pdfbound_wasm", "dist/pdfbound.wasm");
optimise("pdfbound_wasm_document", "dist/document/document.wasm");
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, name), name);
copyFileSync(join(root, "docs/javascript.md"), "README.md");
