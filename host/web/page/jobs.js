// Runs each job in a worker, and carries its messages. A worker whose job has ended is kept for the next.

/** @typedef {import("./engine.js").Job} Job */
/** @typedef {{message: string, value: Uint8Array} | {result: Uint8Array} | {end: true, error?: string, trap?: string}} Output */
/** @typedef {{job: Job, worker: Worker, idle: Worker[], outputs: Output[], wantsValue: boolean}} Run */

const IDLE_LIMIT = 4;

/** @type {WebAssembly.Module} */
let engine;
/** @type {Map<string, {file: Uint8Array, idle: Worker[]}>} */
const plugins = new Map();
/** @type {Set<Run>} */
const runs = new Set();

/** @param {WebAssembly.Module} module */
export function setEngine(module) {
  engine = module;
}

/**
 * From here on, the plugin's jobs run this build.
 * @param {string} name
 * @param {Uint8Array} file
 */
export function setPlugin(name, file) {
  for (const worker of plugins.get(name)?.idle ?? []) worker.terminate();
  plugins.set(name, { file: file.slice(), idle: [] });
}

/**
 * @param {string} plugin
 * @param {string} name
 * @param {Uint8Array} encoded The job's arguments.
 * @param {Job} job
 */
export function startJob(plugin, name, encoded, job) {
  const { file, idle } = plugins.get(plugin) ?? { idle: [] };
  const known = idle.pop();
  const worker = known ?? new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Run} */
  const run = { job, worker, idle, outputs: [], wantsValue: false };
  worker.onmessage = ({ data }) => {
    if (data.wantsValue) run.wantsValue = true;
    else run.outputs.push(data);
    exchange(run, data.wantsValue);
  };
  worker.onerror = () => run.outputs.push({ end: true, trap: "cannot start a worker" });
  worker.postMessage({ name, encoded, setup: known ? undefined : { engine, file } });
  runs.add(run);
}

export function updateJobs() {
  for (const run of runs) exchange(run);
}

export function stopJobs() {
  for (const { worker } of runs) worker.terminate();
  runs.clear();
}

/**
 * @param {Run} run
 * @param {boolean} [mustAnswer] The job is waiting to learn whether there is a value.
 */
function exchange(run, mustAnswer = false) {
  if (!runs.has(run)) return;
  const { job, worker, outputs, idle } = run;
  let taken = 0;
  while (outputs.length > 0 && job.hasRoom() && !job.isCancelled()) {
    const output = /** @type {Output} */ (outputs.shift());
    if ("end" in output) {
      runs.delete(run);
      job.end(output.error, output.trap);
      const isCurrent = [...plugins.values()].some((plugin) => plugin.idle === idle);
      if (isCurrent && !output.trap && !run.wantsValue && idle.length < IDLE_LIMIT) idle.push(worker);
      else worker.terminate();
      return;
    }
    if ("result" in output) job.setResult(output.result);
    else job.send(output.message, output.value);
    taken += Number("message" in output);
  }
  if (job.isCancelled()) {
    // One that has failed by sending too much needs room for its error.
    if (job.hasRoom()) job.end();
    else job.free();
    runs.delete(run);
    worker.terminate();
    return;
  }
  const value = run.wantsValue ? job.receive() : undefined;
  run.wantsValue &&= !value;
  if (taken || value || mustAnswer) worker.postMessage({ taken, value, isAnswer: mustAnswer });
}
