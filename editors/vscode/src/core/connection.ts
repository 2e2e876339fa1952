import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { promisify } from "node:util";

export interface Connection {
  url: string;
  token: string;
}

/** The settings that say which `coord` to ask. An empty one is not set. */
export interface Whereabouts {
  path: string;
  home: string;
}

/**
 * Asks `coord` for the gateway and the token, so that the two never disagree.
 * It runs in the user's home folder: nothing in a workspace has a say.
 */
export async function findConnection(where: Whereabouts, env: NodeJS.ProcessEnv): Promise<Connection> {
  const program = fullPath("coordigent.path", where.path) || "coord";
  const home = fullPath("coordigent.home", where.home);
  const { stdout } = await promisify(execFile)(program, ["token", "current"], {
    cwd: homedir(),
    env: home ? { ...env, COORD_HOME: home } : env,
    timeout: 10_000,
  }).catch((failure: Failure) => {
    throw new Error(explain(program, failure));
  });
  const connection = parse(stdout);
  if (!connection) {
    throw new Error(`${program} gave no gateway. Check that coordigent.path names Coordigent's coord.`);
  }
  return connection;
}

function fullPath(setting: string, value: string): string {
  const path = value.trim().replace(/^~[/\\](.*)/, (_, rest: string) => join(homedir(), rest));
  if (path && !isAbsolute(path)) {
    throw new Error(`The setting ${setting} must be a full path, or empty.`);
  }
  return path;
}

interface Failure {
  code?: string | number | null;
  stderr?: string;
}

const usageStatus = 2;

function explain(program: string, { code, stderr }: Failure): string {
  if (code === "ENOENT") {
    return `${program} was not found. Install coord, or give its full path in the setting coordigent.path.`;
  }
  if (code === usageStatus) {
    return `${program} is too old for this extension. Upgrade it.`;
  }
  return stderr?.trim() || `${program} could not be run (${code ?? "no answer"}). Check the setting coordigent.path.`;
}

function parse(output: string): Connection | undefined {
  try {
    const { url, token } = JSON.parse(output) as Partial<Connection>;
    return typeof url === "string" && typeof token === "string" ? { url, token } : undefined;
  } catch {
    return undefined; // the parser's error would quote the token
  }
}
