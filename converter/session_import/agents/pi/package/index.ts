import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { COMMANDS } from "./commands.ts";
import { TOOLS } from "./tools.ts";

export default function (pi: ExtensionAPI): void {
  // pi refuses to start if two extensions load with the same tool, as a user's and a project's copy of this one would.
  // Names can be looked up only once the session starts.
  pi.on("session_start", () => {
    const tools = new Set(pi.getAllTools().map(({ name }) => name));
    const commands = new Set(pi.getCommands().map(({ name }) => name));
    for (const tool of TOOLS) if (!tools.has(tool.name)) pi.registerTool(tool);
    for (const [name, command] of Object.entries(COMMANDS)) if (!commands.has(name)) pi.registerCommand(name, command);
  });
}
