// Browsers refuse to start a Worker from a file, so the offline search runs in a hidden frame.
if (location.protocol === "file:") {
  window.IFrameWorker = window.Worker = class extends EventTarget {
    constructor(address) {
      super();
      const frame = document.createElement("iframe");
      frame.hidden = true;
      document.body.append(frame);
      const inner = frame.contentWindow;
      const load = (src) =>
        new Promise((onload, onerror) => {
          const script = inner.document.createElement("script");
          inner.document.head.append(Object.assign(script, { src, onload, onerror }));
        });
      inner.importScripts = (...sources) =>
        sources.reduce((loaded, src) => loaded.then(() => load(src)), Promise.resolve());
      inner.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
      const ready = load(new URL(address, location.href).href);
      this.postMessage = (data) =>
        ready.then(() => inner.dispatchEvent(new inner.MessageEvent("message", { data })));
    }
  };
}
