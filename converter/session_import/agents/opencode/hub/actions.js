// What /hub can do, each through the command line.
import { run } from "./cli.js";
import { failureReport, importReport, oneLine, titleOf } from "./text.js";

const LISTED = 200;
const PREVIEWED = 8;

/** For the session on screen now, if there is one. */
export function createActions(api) {
  const current = api.route.current.name === "session" ? api.route.current.params.sessionID : undefined;
  const cwd = api.state.path.directory || process.cwd();
  const tell = (message, variant = "info") =>
    api.ui.toast({ title: "session-import", message, variant, duration: 8000 });
  const goTo = (sessionID) => api.route.navigate("session", { sessionID });

  function activeModel() {
    const model = current && api.state.session.messages(current).findLast((message) => message.model)?.model;
    return model ? `${model.providerID}/${model.modelID}` : undefined;
  }

  async function importAndOpen(ref) {
    tell("Importing…");
    const result = await run("import", [ref], { to: "opencode", model: activeModel() }, { cwd });
    goTo(result.target.id);
    tell(importReport(result), "success");
  }

  return {
    fail: (error) => tell(failureReport(error), "error"),

    async find(query, here, signal) {
      const found = await run("find", query ? [query] : [], { here, limit: LISTED }, { cwd, signal });
      const sessions = found.sessions.filter((hit) => hit.agent !== "opencode" || hit.id !== current);
      return { sessions, total: found.total - (found.sessions.length - sessions.length) };
    },

    preview: async (ref, signal) => (await run("show", [ref], { offset: -PREVIEWED }, { cwd, signal })).messages,

    pending: async () => (await run("pending", [], {}, { cwd })).pending,

    async load(ref) {
      const { pending } = await run("pick", [ref], { for: "opencode" }, { cwd });
      tell(`Goes with your next prompt: ${titleOf(pending)}`, "success");
    },

    /** OpenCode's own session of this folder is opened as it is; any other is imported. No ref: the latest import. */
    async reopen(ref) {
      const { session } = ref ? await run("show", [ref], { limit: 1 }, { cwd }) : {};
      if (!session) return goTo((await run("open", [], { agent: "opencode" }, { cwd })).id);
      return session.agent === "opencode" && session.cwd === cwd ? goTo(session.id) : importAndOpen(session.ref);
    },

    async showPending() {
      const pick = await this.pending();
      tell(pick ? `Pending: ${titleOf(pick)}\n${oneLine(pick.ref)}\n/hub clear drops it.` : "Nothing is pending.");
    },

    async clear() {
      const { pending } = await run("pending", [], { clear: true }, { cwd });
      tell(pending ? `Dropped: ${titleOf(pending)}` : "Nothing is pending.");
    },
  };
}
