import { type Fault, SANDBOX_FAULTS } from "../record/formats/fault.ts";
import { readLog } from "../record/log-reader.ts";
import { fileChunks } from "../system/text/file-chunks.ts";

/** What the sandbox's log says of the time since it last started. The agent was at work, so it may have caused the faults. */
export async function readSandboxLog(log: string): Promise<{ faults: Fault[]; mcpConnected: boolean }> {
  const faults = new Map<string, Fault>();
  let mcpConnected = false;
  await readLog(log, fileChunks(log), ({ evt, status, reason }) => {
    if (evt === "start") {
      faults.clear();
      mcpConnected = false;
    }
    if (evt === "mcp_handshake" && status === 200) mcpConnected = true;
    const code = evt === "environment_fault" && SANDBOX_FAULTS.find((each) => each === reason);
    if (code) faults.set(code, { code, cause: "unknown" });
  });
  return { faults: [...faults.values()], mcpConnected };
}
