// The page on which a request is read and decided.

import { awaits, type State } from "./follower";
import { readOnlyAdvice } from "./overview";
import { count, prose, reveal } from "./text";
import type { Approval } from "./wire";

/** The part of the page that changes while it is open. webview/review.ts shows it. */
export interface Standing {
  /** Whether the form can be used. */
  open: boolean;
  text: string;
}

export function standing(request: Approval, state: State): Standing {
  const say = (open: boolean, ...parts: (string | undefined)[]) => ({ open, text: prose(parts.filter(Boolean).join("\n")) });
  if (request.status !== "pending") {
    return say(false, request.ending, request.note && `${request.question ? "Answer" : "Note"}: ${request.note}`, request.progress);
  }
  if (state.kind !== "live") {
    return say(false, "The gateway is not connected. You can decide once it is back.");
  }
  if (!state.me.may_decide) {
    return say(false, readOnlyAdvice);
  }
  return awaits(request, state) ? say(true, request.tally) : say(false, `Waiting for ${request.awaiting.join(", ")}.`, request.tally);
}

/** The addresses of the page's script and style, and the source that they are under. */
export interface Assets {
  source: string;
  script: string;
  style: string;
}

/** Nothing is cut, and the buttons come last, so that all of the action passes the eye first. */
export function reviewPage(request: Approval, assets: Assets): string {
  const policy = `default-src 'none'; script-src ${assets.source}; style-src ${assets.source}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${assets.style}">
<title>Request ${request.id}</title>
</head>
<body>
<h1>${reveal(request.title)}</h1>
<dl>
${fact("From", `${request.namespace}/${request.agent}, ${request.owner}'s agent`)}
${fact("Why", request.detail)}
${fact("Rule", request.rule)}
${fact("Asked of", request.asked_of)}
${fact("Deadline", new Date(request.expires_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }))}
</dl>
${request.question && request.action === request.title ? [] : exact(request.question ? "Question" : "Action", request.action)}
${exact("Folder", request.dir)}
${exact("Scripts", request.scripts?.map(({ path, sha256 }) => `${path} (sha256 ${sha256})`).join("\n"))}
<fieldset id="form" disabled>
${(request.choices ?? []).map((choice) => html`<button class="choice" data-choice="${choice}">${reveal(choice)}</button>`)}
<label for="note">${request.question ? "Your answer" : "Note to the agent (optional)"}</label>
<textarea id="note" rows="2"></textarea>
<button id="approve">${request.question ? "Answer" : "Approve"}</button>
<button id="deny">${request.question ? "Decline" : "Deny"}</button>
</fieldset>
<p id="problem" role="alert"></p>
<p id="standing" role="status"></p>
<script src="${assets.script}"></script>
</body>
</html>`.source;
}

function fact(name: string, value: string | undefined): Html[] {
  return value ? [html`<dt>${name}</dt><dd>${prose(value)}</dd>`] : [];
}

/** Each line is an element, so that the style can tell a new line from a wrapped one. */
function exact(name: string, value: string | undefined): Html[] {
  if (!value) {
    return [];
  }
  const shown = reveal(value);
  const lines = shown.split("\n").map((line) => html`<code>${line}</code>`);
  const size = lines.length > 1 ? [html` <small>${count(lines.length, "line")}</small>`] : [];
  const warning = shown === value ? [] : [html`<p class="warning">This has hidden characters, each shown as ‹U+…›.</p>`];
  return [html`<h2>${name}${size}</h2><pre>${lines}</pre>${warning}`];
}

class Html {
  constructor(readonly source: string) {}
}

/** Escapes every string that is put into it. */
function html(parts: TemplateStringsArray, ...values: (string | Html[])[]): Html {
  const sources = values.map((value) =>
    typeof value === "string" ? value.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`) : value.map(({ source }) => source).join("\n"),
  );
  return new Html(String.raw({ raw: parts }, ...sources));
}
