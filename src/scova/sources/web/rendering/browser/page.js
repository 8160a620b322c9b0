// Runs in every page before its own scripts. It stands in for a visitor's screen, and gives Scova the result.
(() => {
  const later = setTimeout.bind(window);
  const cancel = clearTimeout.bind(window);
  // Old polyfills give lists that cannot be iterated.
  const select = (within, selector) => Array.prototype.slice.call(within.querySelectorAll(selector));

  // A page must not depend on which pages this tab showed before it.
  try {
    localStorage.clear();
    sessionStorage.clear();
    window.name = "";
  } catch {}

  // A request whose answer cannot be read, or that is to outlive its page, only reports on the visitor.
  const realFetch = fetch;
  window.fetch = function (request, options) {
    const isBeacon = [request, options].some((it) => it?.mode === "no-cors" || it?.keepalive);
    return isBeacon ? Promise.reject(new TypeError("Failed to fetch")) : realFetch.apply(window, arguments);
  };
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];
  delete Navigator.prototype.serviceWorker;

  // Timers run on virtual time, which waits for no screen. So whatever a screen would cause runs on timers too.
  window.requestAnimationFrame = (callback) => later(() => callback(performance.now()), 50);
  window.requestIdleCallback = (callback) => later(() => callback({ didTimeout: false, timeRemaining: () => 50 }), 50);
  window.cancelAnimationFrame = window.cancelIdleCallback = cancel;

  // No frame is drawn, so an animation that an app waits for must be ended here.
  const animate = Element.prototype.animate;
  Element.prototype.animate = function () {
    const animation = animate.apply(this, arguments);
    later(() => {
      if (animation.playState !== "running" || animation.effect.getComputedTiming().endTime === Infinity) return;
      animation.finish();
      animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
      // A whole browser would send the event a second time.
      animation.onfinish = null;
    }, 16);
    return animation;
  };
  Document.prototype.startViewTransition = (update) => {
    const done = new Promise((go) => later(go)).then(update?.update ?? update).then(() => {});
    return { updateCallbackDone: done, ready: done, finished: done, types: new Set(), skipTransition() {} };
  };

  const observers = new Set();
  class Observer {
    targets = new Set();
    constructor(callback) {
      this.callback = callback;
    }
    observe(target) {
      observers.add(this);
      this.targets.add(target);
      this.due ??= (later(() => this.first(), 16), []);
      this.due.push(target);
    }
    first() {
      const targets = this.due.filter((target) => this.targets.has(target));
      this.due = null;
      this.report(targets, true);
    }
    report(targets, isSeen) {
      if (targets.length) this.callback(targets.map((target) => this.entry(target, isSeen)), this);
    }
    unobserve(target) {
      this.targets.delete(target);
    }
    disconnect() {
      this.targets.clear();
    }
  }
  // Everything counts as being in view.
  window.IntersectionObserver = class extends Observer {
    root = null;
    rootMargin = "0px";
    thresholds = [0];
    entry(target, isIntersecting) {
      const box = target.getBoundingClientRect();
      const boxes = { boundingClientRect: box, intersectionRect: box, rootBounds: box };
      return { target, isIntersecting, intersectionRatio: +isIntersecting, time: performance.now(), ...boxes };
    }
    takeRecords() {
      return [];
    }
  };
  window.ResizeObserver = class extends Observer {
    entry(target) {
      const box = target.getBoundingClientRect();
      const size = [{ inlineSize: box.width, blockSize: box.height }];
      return { target, contentRect: box, contentBoxSize: size, borderBoxSize: size, devicePixelContentBoxSize: size };
    }
  };
  const InView = IntersectionObserver;
  // Angular's zone.js wraps these classes, and keeps only the methods that it can list, as it can the real ones.
  for (const name of ["observe", "unobserve", "disconnect"]) {
    Object.defineProperty(Observer.prototype, name, { enumerable: true });
  }
  Object.defineProperty(InView.prototype, "takeRecords", { enumerable: true });

  const reactPart = (node, name) => node[Object.keys(node).find((key) => key.startsWith(name))];
  // Next.js makes the document its root. Then other scripts may listen there too.
  const isReactRoot = (node) => node instanceof Element && reactPart(node, "_reactListening");
  const scrollers = new WeakSet();
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type) {
    // React listens at its root for every event, whether any part wants it or not.
    if (type === "scroll" && !isReactRoot(this ?? window)) scrollers.add(this ?? window);
    return listen.apply(this ?? window, arguments);
  };

  function shadowRoots(within = document) {
    const own = select(within, "*").map((element) => element.shadowRoot).filter(Boolean);
    return own.flatMap((root) => [root, ...shadowRoots(root)]);
  }

  performance.setResourceTimingBufferSize(5000);
  performance.clearResourceTimings = performance.setResourceTimingBufferSize = () => {};
  const timings = performance.getEntriesByType.bind(performance, "resource");

  // Scroll to the end of all that scrolls, a screen at a time. Could that have led to more content?
  function scroll() {
    const watching = [...observers].filter((it) => it instanceof InView && it.targets.size);
    for (const observer of watching) {
      observer.report([...observer.targets], false);
      later(() => observer.report([...observer.targets], true), 16);
    }
    const hears = (it) => it.onscroll || scrollers.has(it) || reactPart(it, "__reactProps")?.onScroll;
    const boxes = select(document, "*").filter(hears);
    if (hears(window) || hears(document)) boxes.push(document.scrollingElement);
    for (const box of boxes) {
      const step = Math.max(box.clientHeight, (box.scrollHeight - box.scrollTop) / 8, 1);
      const heard = box === document.scrollingElement ? document : box;
      for (let top = box.scrollTop + step; top < box.scrollHeight + step; top += step) {
        box.scrollTo({ top, behavior: "instant" });
        heard.dispatchEvent(new Event("scroll", { bubbles: heard === document }));
        if (top + box.clientHeight >= box.scrollHeight) break;
      }
    }
    return watching.length + boxes.length > 0;
  }

  // A copy in which open shadow roots stand in place, as a visitor sees them.
  function flattened(node, copier) {
    const copy = copier.importNode(node, false);
    const assigned = node.assignedNodes?.();
    for (const child of assigned?.length ? assigned : Array.from((node.shadowRoot ?? node).childNodes)) {
      if (child.localName !== "style" || child.getRootNode() === document) copy.append(flattened(child, copier));
    }
    return copy;
  }

  // An address holds one fragment. So on a page with a hash route, a heading's id becomes the whole fragment that the
  // page itself uses for it, or else the route.
  function nameHeadings(copy, fragments) {
    for (const heading of select(copy, "h1, h2, h3, h4, h5, h6")) {
      const { id } = heading;
      if (!id && !isRoot()) continue;
      if (id) heading.prepend(Object.assign(copy.ownerDocument.createElement("a"), { name: id }));
      heading.id = fragments.get(id) ?? route();
    }
  }

  const HAS_ROUTE = /^[^#]*#[/!]/;
  // docsify writes a place in a page as `?id=place`.
  const plain = (href) => (window.$docsify ? href.replace(/\?id=([^&#]*)$/, "#$1") : href);
  const route = () => (HAS_ROUTE.test(address) ? address.split("#")[1] : "");
  const isRoot = () => /^!?\/?$/.test(route());
  let address;

  function snapshot(roots) {
    const copier = document.implementation.createHTMLDocument("");
    const top = document.documentElement;
    const copy = roots.length ? flattened(top, copier) : copier.importNode(top, true);
    for (const unseen of select(copy, "noscript")) unseen.remove();
    const routes = new Set();
    const fragments = new Map();
    const here = `${address.split("#")[0]}#${route() || "/"}`;
    for (const link of select(copy, "a[href*='#'], area[href*='#'], a[href*='?id=']")) {
      const written = link.getAttribute("href");
      if (plain(written) !== written) link.setAttribute("href", plain(written));
      let target;
      try {
        target = new URL(plain(written), document.baseURI).href;
      } catch {
        continue;
      }
      if (!HAS_ROUTE.test(target)) continue;
      if (!/\bnofollow\b/i.test(link.rel)) routes.add(target.split("#", 2).join("#"));
      if (target.startsWith(`${here}#`)) {
        const place = new URLSearchParams(`id=${target.slice(here.length + 1)}`).get("id");
        fragments.set(place, written.slice(written.indexOf("#") + 1));
      }
    }
    if (route()) nameHeadings(copy, fragments);
    return { url: address, html: (document.doctype ? "<!DOCTYPE html>" : "") + copy.outerHTML, routes: [...routes] };
  }

  function isBlank() {
    const isUnseen = (node) => /^(script|style|noscript|template)$/.test(node.parentNode.localName);
    const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode;
      if (!isUnseen(node) && node.data.replace(/loading|please wait|[\s.…]/gi, "")) return false;
    }
    return !shadowRoots().length;
  }

  let best;
  let longest = -1;

  Object.defineProperty(window, "scova", {
    value: Object.freeze({
      // Called whenever the page has come to rest. True asks for more time.
      look(isFirst) {
        const roots = shadowRoots();
        const length = [document.body, ...roots].reduce((sum, it) => sum + (it?.textContent.length ?? 0), 0);
        if (isFirst) address = plain(location.href);
        // A list that shows only what is in view loses its start as it scrolls, so the longest state is kept.
        else if (length <= longest) return false;
        [best, longest] = [snapshot(roots), length];
        return scroll();
      },
      isBlank,
      result(maxLength) {
        const scripts = timings().filter((it) => !/fetch|xmlhttp/.test(it.initiatorType)).map((it) => it.name);
        return best.html.length > maxLength ? null : [best.url, best.html, best.routes, scripts];
      },
      // Otherwise the next hash route would not load the document anew.
      leave: () => history.replaceState(null, "", `${location.origin}/?scova-left`),
    }),
  });
})();
