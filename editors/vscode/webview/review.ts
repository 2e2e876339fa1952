// Runs in the review page. It knows no request: the panel that holds it does.

declare function acquireVsCodeApi(): { postMessage(message: "ready" | { decision: "approve" | "deny"; note: string }): void };

const editor = acquireVsCodeApi();
const form = document.getElementById("form") as HTMLFieldSetElement;
const note = document.getElementById("note") as HTMLTextAreaElement;
const standing = document.getElementById("standing") as HTMLElement;
const problem = document.getElementById("problem") as HTMLElement;

for (const decision of ["approve", "deny"] as const) {
  document.getElementById(decision)?.addEventListener("click", () => editor.postMessage({ decision, note: note.value }));
}

for (const choice of document.querySelectorAll<HTMLElement>(".choice")) {
  choice.addEventListener("click", () => {
    note.value = choice.dataset["choice"] ?? "";
    note.focus();
  });
}

window.addEventListener("message", ({ data }: MessageEvent<{ open: boolean; text: string; problem: string }>) => {
  form.disabled = !data.open;
  standing.textContent = data.text;
  problem.textContent = data.problem;
});

editor.postMessage("ready");
