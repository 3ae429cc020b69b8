// Source that shows in place of what it stands for, and the complaints of libraries that could not read theirs.
(ray, { Math, RegExp, document }) => {
  const { sight } = ray;
  const MAX_TRIED = 20;
  const COMMANDS =
    "[dt]?frac|sqrt|sum|prod|int|lim|cdot|times|approx|infty|partial|nabla|left|right|begin|text|math[a-z]{2,3}|vec|hat|" +
    "alpha|beta|gamma|[dD]elta|epsilon|[tT]heta|lambda|mu|pi|rho|[sS]igma|tau|[pP]hi|psi|[oO]mega|sin|cos|tan|log|ln|[lg]eq?|pm";
  const TAGS = "b|i|u|p|a|em|strong|span|div|sub|sup|li|ul|h[1-6]|td|tr|button|small|code|svg";
  // For each: what it is, its pattern, and the words by which a page shows that it is about such source.
  const SOURCES = [
    [
      "TeX",
      new RegExp(`(?<![\\w:\\\\])\\\\(${COMMANDS})(?![a-zA-Z\\\\])|\\\\(frac|sqrt|text|math[a-z]{2,3})\\{`),
      /latex|\btex\b|katex|mathjax/i,
    ],
    [
      "TeX",
      /\\\([^()]*[\w}].*?\\\)|\\\[.*[=^_].*\\\]|\$\$[^$]*[=^_\\][^$]*\$\$|(?<![\w$])\$[a-zA-Z][^$]{0,60}?[=^_][^$]{0,60}?[^\s$]\$(?![\w{])/,
      /latex|\btex\b|katex|mathjax|regex|regular expr|markdown/i,
    ],
    [
      "TeX", // a short formula, or one whose backslashes a string has eaten
      /(?<![\w$])\$[a-zA-Z](\([a-z]\)|( ?[-+<>/] ?\w{1,3})*)\$(?![\w{])|(sqrt|f?rac|math(rm|bf))\{[^{}]+[{}]|[\w)][_^]\{[^{}]{1,20}\}/,
      /latex|\btex\b|katex|mathjax|regex|regular expr|markdown|templat/i,
    ],
    [
      "an escape",
      /\\U[\da-fA-F]{8}|\\x[a-fA-F][\da-fA-F]|[a-z]\\'[a-z]|(^| )\\"\w.*\\"|^[^\\]*[^\\:]\\n[^\\]+\\n|\\u[\da-fA-F]{4}|\\u\{[\da-fA-F]{4,5}\}|[.!?:]\\n|\\n\\n|^(\\n\s*)+$|[a-z]\\n[A-Z][a-z]+ /,
      /unicode|escap|json|regex|regular expr|encod|programm|python|javascript/i,
    ],
    [
      "an HTML entity",
      /&(amp|lt|gt|quot|nbsp|apos|[mn]dash|times|deg|copy|hellip|[lrud]arr|bull|middot|euro|pound|yen|reg|trade|minus|plusmn|divide|[lr]aquo|[a-zA-Z](acute|grave|uml|tilde)|[lr][sd]quo|#\d{2,6}|#x[\da-fA-F]{2,5});/,
      /html|entit|escap|encod|xss/i,
    ],
    [
      "HTML",
      new RegExp(`<(${TAGS})( [^<>]*)?>.*</\\1>|\\S ?<br ?/?> ?\\S|<(${TAGS}) (class|style|href)=`),
      /html|\btags?\b|xss|markup|\bcod(e|ing)\b|web dev|programm|jsx|xml/i,
    ],
    [
      "Markdown",
      /(?<![\w*])\*\*[\p{L}][^*]{1,80}[^\s*]\*\*(?![\w*])|^```[a-z]*( |$)|```$|^#{2,4} \p{Lu}|\[[^\][]+\]\(https?:/u,
      /markdown|\bmd\b/i,
    ],
    [
      "a template",
      /\{\{ ?[a-zA-Z_$][\w$.]*(\(\))? ?(\|[^}]*)?\}\}|(?<!\$)\{[a-z]\w+\.[a-z]\w+(\}|\(\w* ?=>)|\{% ?(for|if) |<%= ?\w/,
      /templat|placeholder|variable|merge|mustache|handlebars|jinja|\bvue\b|angular/i,
    ],
    ["wrongly decoded text", /â€[™œ“”˜¢¦\u009d]|Ã[©¨¡³±¼¶¤§—]|Â[°©®±£·]|ðŸ/, /encod|unicode|utf-?8|mojibake/i],
  ];
  const ANY = /[\\$&<*`{#[âÃÂð]/;
  const DIAGRAM =
    /^(graph|flowchart) (TD|TB|LR|RL|BT)\b|^(sequence|class|state|er)Diagram\b|^(gantt|pie|mindmap|journey)\s/;
  const LIGATURE = /^[a-z_]{3,30}$/;
  const STYLES = /([.#]?[a-z][\w-]* ?\{( ?[a-z-]+: ?[^;{}]+;)+ ?\} ?){2}/;
  const SCRIPT = /(function \w*\(|\) => \{|document\.(getElementById|querySelector)\().*[;}].*[;}]/;
  const SHOWN_AS_SOURCE =
    "code, pre, kbd, samp, tt, [contenteditable], .katex, .katex-error, mjx-container, math, .CodeMirror, .cm-editor";
  const ERRORS = [
    ["Mermaid", 'svg[aria-roledescription="error"], svg:has(.error-icon):has(.error-text)'],
    [
      "KaTeX",
      '.katex-error, .katex-html .mord.text[style*="color: rgb(204, 0, 0)"], .katex-html .mord.text[style*="color:#cc0000"]',
    ],
    [
      "MathJax",
      'mjx-merror, [data-mml-node="merror"], .MathJax_Error, .MathJax .noError, .mjx-noError, .mjx-merror, mjx-container:has(mtext[mathcolor="red"])',
    ],
    ["MathML", "merror:not(mjx-assistive-mml *)"],
    ["Vega", ".vega-embed > .error, .vega-embed.error"],
    ["Google Charts", '[id^="google-visualization-errors"]'],
    ["PyScript", ".py-error"],
  ];

  /** A formula's box often has a typewriter's font too. */
  const quoted = (view, element, name) =>
    element.closest(SHOWN_AS_SOURCE) ||
    (name !== "TeX" &&
      /mono|courier|consolas/i.test(view.style(element).fontFamily) &&
      view.style(element).fontFamily !== view.style(document.body).fontFamily);

  /** A preview repeats what is in a field, and a list what was typed. */
  const entered = (view, source) => {
    const fields = view.select(sight.TEXT_FIELDS).slice(0, 200);
    return (
      sight.typed.includes(source) || ray.observe.quietly(() => fields.some(({ value }) => value.includes(source)))
    );
  };

  const isUndrawn = (view, element, words) =>
    element.closest(".mermaid") ||
    (/-->|->>/.test(words) &&
      !view.select("svg").some((each) => view.box(each).width > 100) &&
      !/mermaid|markdown|syntax/i.test(view.subject) &&
      !entered(view, words.slice(0, 8)));

  /** Web fonts are replaced, so what counts is whether the page asks for this one. */
  const lacksIconFont = (view, element) =>
    /^material-(icons|symbols)/.test(element.classList[0]) &&
    !/material/i.test(view.style(element).fontFamily) &&
    !view.select("link, style").some((each) => /material/i.test(each.href ?? each.textContent));

  /** CSS has no `\u`, so `content: "\u2713"` shows "u2713". */
  const escapeInStyle = (view) => {
    for (const { selector, style } of sight.rules(view).rules) {
      if (!/::(before|after)/.test(selector) || !/^" ?u[\da-fA-F]{4}/.test(style.content)) continue;
      const element = sight.matching(view, selector.replace(/::(before|after)/g, "")).find(view.displayed);
      if (element && view.shows(element, view.box(element)))
        return sight.sighting(element, view.box(element), `the page shows an escape in CSS as ${style.content}`);
    }
    return null;
  };

  /** What sort of source the text at this index shows, and a quote of it. */
  const sourceIn = (view, index) => {
    const { element, words, node, editable } = view.allTexts[index];
    if (editable || (!node && element.localName === "textarea")) return null;
    if (DIAGRAM.test(words) && isUndrawn(view, element, words)) return ["a Mermaid diagram's source", words];
    if (LIGATURE.test(words) && lacksIconFont(view, element)) return ["an icon's name", words];
    if (!ANY.test(words)) return null;
    const stray = element === document.body && words.length > 60;
    if (stray && (STYLES.test(words) || SCRIPT.test(words))) return ["its own code", words];
    // A formula is often split over several nodes, by a value in it or by MathJax.
    const following = /\\|\$\$/.test(words) ? view.texts.slice(index + 1, index + 6) : [];
    const running = words + following.map((text) => text.words.slice(0, 100)).join("");
    for (const [name, pattern, topic] of SOURCES) {
      const match = pattern.exec(name === "TeX" ? running : words);
      if (!node && name !== "an escape" && name !== "an HTML entity") continue; // a placeholder shows what to type
      if (!match || match.index >= words.length || quoted(view, element, name) || entered(view, match[0])) continue;
      const start = words.lastIndexOf(" ", match.index - 15) + 1;
      if (!topic.test(`${view.subject} ${words}`))
        return [
          name,
          match.input.slice(Math.min(start, match.index), Math.max(words.length, match.index + match[0].length)),
        ];
    }
    return null;
  };

  sight.detectors.raw_markup = (view) => {
    let tried = 0;
    for (const [index, text] of view.allTexts.entries()) {
      const [name, source] = sourceIn(view, index) ?? [];
      const line = name && view.lines(text).find((each) => view.shows(text.element, each));
      if (line)
        return sight.sighting(text.element, line, `the page shows ${name} as it was written: ${sight.quote(source)}`);
      if (name && ++tried === MAX_TRIED) break;
    }
    return escapeInStyle(view);
  };

  /** Such a picture makes no request that could fail. */
  sight.detectors.missing_asset = (view) => {
    const broken = view
      .select('img[src^="data:"]')
      .filter((each) => each.complete && !each.naturalWidth && view.displayed(each) && view.box(each).width >= 16);
    const picture = broken.slice(0, MAX_TRIED).find((each) => view.shows(each, view.box(each)));
    if (!picture) return null;
    const detail = `${sight.quote(picture.src)} is no picture that a browser can read${sight.more(broken)}`;
    return sight.sighting(picture, view.box(picture), detail);
  };

  sight.detectors.library_error = (view) => {
    if (sight.typed) return null; // an editor is right to complain of what we type
    for (const element of view.select(ERRORS.map(([, selector]) => selector).join()).slice(0, MAX_TRIED)) {
      if (!view.displayed(element) || !view.shows(element, view.box(element))) continue;
      const [library] = ERRORS.find(([, selector]) => element.matches(selector));
      const said = element.querySelector(".error-text, mtext[mathcolor=red]") ?? element;
      const message = (
        element.getAttribute("data-mjx-error") ??
        element.getAttribute("title") ??
        said.textContent
      ).trim();
      if (element.matches("mjx-container, .mord") && !message.startsWith("\\")) continue; // red by choice
      return sight.sighting(element, view.box(element), `${library} shows an error: ${sight.quote(message)}`, {
        element: sight.name(element),
      });
    }
    return null;
  };
};
