import { type Api, Refusal, Unavailable } from "./api";
import type { Approval, Decision } from "./wire";

export interface Outcome {
  /** Whether this decision is the one, or one of the votes, that the gateway recorded. */
  counted: boolean;
  request: Approval;
  /** What happened, in words for people. It quotes agents, and is not yet safe to show. */
  text: string;
}

/**
 * Decides the request that was shown, by its id. It is read again first, since the
 * gateway answers a late repeat of an outcome just as it answers the first.
 */
export async function decide(api: Api, person: string, shown: Approval, decision: Decision): Promise<Outcome> {
  const current = await api.approval(shown.id).catch((error: unknown) => {
    throw error instanceof Unavailable ? new Unavailable(`${error.message} Nothing was decided.`) : error;
  });
  if (substance(current) !== substance(shown)) {
    throw new Error(`Request ${shown.id} is not what you were shown, so nothing was decided. Close it and open it again.`);
  }
  if (current.status !== "pending") {
    return tooLate(current);
  }
  let request: Approval;
  try {
    request = await api.decide(shown.id, decision);
  } catch (error) {
    if (error instanceof Refusal && error.code === "already_ended") {
      return tooLate(await api.approval(shown.id));
    }
    throw error instanceof Unavailable ? new Unavailable(`${error.message} Your decision may have arrived; it is safe to give it again.`) : error;
  }
  const mine = request.decided_by === person || (decision.decision === "approve" && request.votes.some(({ by }) => by === person));
  return mine ? { counted: true, request, text: request.ending ?? `Your vote is counted: ${request.tally}.` } : tooLate(request);
}

function substance({ agent_id, title, action, dir, scripts, question }: Approval): string {
  return JSON.stringify([agent_id, title, action, dir, scripts, question]);
}

function tooLate(request: Approval): Outcome {
  return { counted: false, request, text: `Request ${request.id} had already ended, so your decision changed nothing. ${request.ending}` };
}
