/** Defines `window.probe`. Runs in the page before the page's own script, so it can use nothing outside its body. */
export function installPageProbe() {
  /** React sets this flag on a fiber that has rendered. */
  const PERFORMED_WORK_FLAG = 1;

  const probe = {
    socket: undefined,
    listCallCount: 0,
    renderedCardIds: new Set(),
    updateReceivedAt: undefined,
    resetCounters() {
      probe.listCallCount = 0;
      probe.renderedCardIds.clear();
      probe.updateReceivedAt = undefined;
    },
    /** Resolves with the time at which the DOM met `condition` and was laid out. */
    waitForLayout(condition) {
      return new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (!condition()) return;
          observer.disconnect();
          // Forces a layout.
          document.body.getBoundingClientRect();
          resolve(performance.now());
        });
        observer.observe(document.body, {
          subtree: true,
          childList: true,
          characterData: true,
          attributes: true,
        });
      });
    },
    waitForPaint: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))),
  };
  window.probe = probe;

  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      probe.socket = this;
      this.addEventListener("message", ({ data }) => {
        if (data.includes('"agent_update"')) probe.updateReceivedAt ??= performance.now();
      });
    }

    send(data) {
      if (data.includes('"agents.list"')) probe.listCallCount++;
      super.send(data);
    }
  };

  /** A card counts as rendered if the card or any of its descendants has rendered. */
  function recordRenderedCards(fiber, enclosingCardId) {
    const cardId = enclosingCardId ?? (fiber.memoizedProps?.onToggle && fiber.memoizedProps.id);
    if (cardId && fiber.flags & PERFORMED_WORK_FLAG) probe.renderedCardIds.add(cardId);
    if (fiber.child === fiber.alternate?.child) return;
    for (let child = fiber.child; child; child = child.sibling) recordRenderedCards(child, cardId);
  }

  window.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot: (_rendererId, root) => recordRenderedCards(root.current),
  };
}
