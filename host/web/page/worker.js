// A worker, which runs the jobs of one plugin, one at a time.

import { connectWorker, prepareJob, takePanic } from "./engine.js";
import { link, startEngine } from "./linking.js";
import { deliver, reset } from "./mailbox.js";

/** @type {(() => unknown) | undefined} */
let runJob;

self.onmessage = async ({ data }) => {
  if (!data.name) return deliver(data);
  try {
    if (data.setup) {
      const { kumiki_run_job } = await startEngine(data.setup.engine);
      connectWorker(await link(data.setup.file));
      runJob = /** @type {any} */ (WebAssembly).promising?.(kumiki_run_job) ?? kumiki_run_job;
    }
    reset();
    prepareJob(data.name, data.encoded);
    await runJob?.();
  } catch (error) {
    const panic = runJob && /unreachable/i.test(String(error)) && takePanic();
    postMessage({ end: true, trap: panic ? `panicked ${panic}` : `failed: ${Object(error).message}` });
  }
};
