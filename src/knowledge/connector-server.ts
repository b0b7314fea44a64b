import { throwError } from "../base/errors";
import { expandHomeDirectory } from "../base/real-paths";
import type { ConnectorServerInput } from "../contracts/connectors";
import type { ConnectorServer } from "../domain/connector";

const SECRET_NAME_PATTERN = /^[\w.-]+$/;
/** Matches a command that is really a `NAME=value` assignment or a URL. */
const NON_COMMAND_PATTERN = /=|:\/\//;

/** Returns the server's environment variables or headers. */
export function getServerSecrets(server: ConnectorServer): Record<string, string> {
  return server.type === "stdio" ? server.env : server.headers;
}

/** Unlike a shell, this keeps backslashes and an unpaired quote, as in `C:\Users\O'Brien`. */
function splitCommandLine(commandLine: string): string[] {
  const words = commandLine.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => expandHomeDirectory(word).replace(/(["'])(.*?)\1/gs, "$2"));
}

/** No error repeats the input, because any part of it may be a secret. */
export function parseConnectorServer({ type, address, secrets }: ConnectorServerInput): ConnectorServer {
  if (!Object.keys(secrets).every((name) => SECRET_NAME_PATTERN.test(name))) {
    throwError("invalidConnectorSecretName");
  }
  if (type !== "stdio") {
    if (!URL.canParse(address) || !/^https?:/i.test(address)) throwError("invalidConnectorUrl");
    return { type, url: address, headers: secrets };
  }
  const [command, ...args] = splitCommandLine(address);
  if (!command || NON_COMMAND_PATTERN.test(command)) throwError("invalidConnectorCommand");
  return { type, command, args, env: secrets };
}
