export type Disposer = () => void;

export function combineDisposers(...disposers: Disposer[]): Disposer {
  return () => disposers.forEach((dispose) => dispose());
}

export function noop(): void {}
