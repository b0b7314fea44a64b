import { createMessage, type LocalizedMessage, type MessageValues } from "../i18n/message";
import { renderMessage } from "../i18n/render";
import { ERROR_MESSAGE_KEYS, type ErrorCode } from "./error-codes";

/** An expected failure. Code branches on `code`; the user reads `localizedMessage` in their own language. */
export class AppError extends Error {
  constructor(
    readonly code: ErrorCode,
    readonly localizedMessage: LocalizedMessage,
  ) {
    super(renderMessage(localizedMessage));
  }
}

export function createError(code: keyof typeof ERROR_MESSAGE_KEYS, values?: MessageValues): AppError {
  return new AppError(code, createMessage(ERROR_MESSAGE_KEYS[code], values));
}

/** A function, unlike a `throw` statement, can follow `??`. */
export function throwError(code: keyof typeof ERROR_MESSAGE_KEYS, values?: MessageValues): never {
  throw createError(code, values);
}

export function hasErrorCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof AppError && error.code === code;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toLocalizedMessage(error: unknown): LocalizedMessage {
  if (error instanceof AppError) return error.localizedMessage;
  return createMessage("host.unexpected", { cause: getErrorMessage(error) });
}
