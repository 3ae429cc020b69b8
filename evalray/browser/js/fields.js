// Form fields: sensible values for them, entering a value, and whether the page ever takes it.
(ray, { Date, JSON: { stringify }, Map, Math, Number, Object, RegExp, String, document }) => {
  const { controls, elements } = ray;
  const fields = (ray.fields = {});
  const TYPED = ["text", "email", "number", "password", "search", "tel", "url"];
  const PICKED = ["color", "date", "time", "datetime-local", "month", "range", "week"];
  const PASSWORD = "Str0ng!Passw0rd";
  const BY_TYPE = { email: "alex@example.com", tel: "5551234567", url: "https://example.com", password: PASSWORD };
  const BY_MEANING = [
    [/e-?mail|邮箱/, BY_TYPE.email],
    [/手机/, "13812345678"],
    [/phone|mobile|\btel\b|电话/, BY_TYPE.tel],
    [
      /(image|photo|picture|avatar|cover|thumbnail).*(url|link|https?:)|https?:\S*\.(jpe?g|png)/,
      "https://example.com/photo.jpg",
    ],
    [/url|website|link|https?:|网址/, BY_TYPE.url],
    [/zip|postal|邮编/, "94103"],
    [/card.?(number|no)|卡号/, "4242424242424242"],
    [/cvv|cvc/, "123"],
    [/expir|mm.?yy/, "12/30"],
    [/otp|captcha|verif|验证码/, "123456"],
    [/user|login|account|用户名/, "alexmorgan"],
    [/json/, '{"name": "Alex", "items": [1, 2, 3]}'],
    [/comma/, "travel, food"],
    [/city|location|城市/, "London"],
    [/date|日期/, "2025-06-22"],
    [/amount|price|cost|quantity|qty|\bage\b|weight|height|number|count|rate|income|金额|数量|价格/, "25"],
    [/name|姓名/, "Alex Morgan"],
  ];
  const SENTENCES = ["Plan the team meeting", "Buy fresh apples", "Answer the letters"];
  const MORE = "and write down what was agreed, so that everyone who was away can read it later.";
  const NO_MATCH = "zqxj";
  const given = new Map(); // field: path
  const taken = [];
  let awaited = {};

  const isoDate = (days) => new Date(ray.config.epoch + days * 864e5).toISOString();

  const number = (field, turn) => {
    const [min, max, now] = [field.min, field.max, field.value].map((each) => (each === "" ? NaN : Number(each)));
    const step = Number(field.step) || 1;
    const start = Number.isNaN(now) ? (Number.isNaN(min) ? 24 : min + 23 * step) : now;
    const next = start + step * (turn + 1);
    const kept = next > max ? (start > max ? max : start - step < min ? max : start - step) : next;
    return String(Number(kept.toPrecision(10)));
  };

  /** A button beside it may have turned it into plain text. */
  const isPassword = (field) =>
    field.type === "password" ||
    (field.type === "text" &&
      (/password$/i.test(field.id || field.name) ||
        /password/.test(field.autocomplete) ||
        /^((new|confirm|repeat|确认) ?)?(password|密码)\W*$/i.test(controls.label(field))));

  /** Demonstration credentials, where the page gives them away. Each turn takes the next account. */
  const credential = (field, turn) => {
    const text = `${document.body.innerText} ${[...document.querySelectorAll("input")].map((each) => each.placeholder).join(" ")}`;
    const introduced =
      /(?:demo|test|try|hint|default|credentials|演示|测试|默认)[^\n/]{0,30}?([\w.@-]{3,})\s+\/\s+([^\s)]{3,})/gi;
    const pairs = [...text.matchAll(/([\w.-]+@[\w.-]+)\s+[/|]\s+([^\s)]{3,})/g), ...text.matchAll(introduced)];
    if (pairs.length) return pairs[turn % pairs.length][isPassword(field) ? 2 : 1];
    const word = isPassword(field) ? "password|密码" : "user(?:name)?|login|email|用户名|账号";
    const complaint = "required|invalid|incorrect|wrong|not|too|missing|already";
    const stated = new RegExp(`(?:${word}) ?(?:is|[:：]) ?(?!${complaint})["']?([\\w.@!#$%-]{3,})`, "i").exec(
      text,
    )?.[1];
    const addresses = (field.type === "email" && document.body.innerText.match(/[\w.-]+@[\w-]+\.\w+/g)) || [];
    return stated ?? addresses[turn % addresses.length];
  };

  /** Words just before a field name it, even where the markup does not tie them to it. */
  const captionOf = (field) => {
    const before = [field, field.parentElement].map((each) => each?.previousElementSibling);
    return (!field.labels?.length && before.find((each) => each?.localName === "label")?.textContent) || "";
  };

  /** A word from the page, then one that matches nothing, and then nothing, which shows everything again. */
  const query = (field, turn) => {
    if (turn % 3) return turn % 3 === 1 ? NO_MATCH : "";
    const listed = ["td, li, h3", "h2, p"]
      .flatMap((selector) => [...document.querySelectorAll(selector)])
      .filter((each) => elements.visible(each, "sized") && !each.closest("nav, header, footer"));
    // What a box searches mostly comes after it, and a side bar before.
    const after = listed.filter((each) => field.compareDocumentPosition(each) & each.DOCUMENT_POSITION_FOLLOWING);
    return (
      [...after, ...listed]
        .map((each) => /\p{L}{4,}|\p{sc=Han}{2}/u.exec(each.textContent)?.[0])
        .find((word) => word) ?? "a"
    );
  };

  const valueFor = (field, turn) => {
    const words = [
      field.id,
      field.name,
      field.autocomplete,
      field.placeholder,
      controls.label(field),
      captionOf(field),
    ];
    const meaning = words.join(" ").toLowerCase();
    const later = /end|out|return|due|until|\bto\b/.test(meaning);
    const days = (later ? 10.125 : /birth|dob/.test(meaning) ? -11000 : 7) + turn;
    const slices = { date: [0, 10], month: [0, 7], "datetime-local": [0, 16], time: [11, 16] }[field.type];
    if (slices) return [isoDate(days).slice(...slices), field.max].filter((each) => each).sort()[0];
    if (field.type === "week") return "2025-W26";
    if (field.type === "color") return field.value === "#e4572e" ? "#2e86ab" : "#e4572e";
    if (field.type === "number") return number(field, turn);
    const signsIn =
      [...document.querySelectorAll("input")].some(isPassword) &&
      /pass|user|login|mail|密码|用户/.test(meaning + field.type);
    const known = (signsIn && credential(field, turn)) || BY_TYPE[isPassword(field) ? "password" : field.type];
    if (known) return known;
    if (/^-?\d+(\.\d+)?$/.test(field.value)) return String(Number(field.value) + 1);
    if (field.type === "search" || /search|filter|搜索/.test(meaning)) return query(field, turn);
    const example = /(?:\be\.g\b\.?|(?<![\w@/.])example\b(?!\.)|例如)[:,： ]*(.+)/i.exec(field.placeholder ?? "")?.[1];
    const meant = example ?? BY_MEANING.find(([pattern]) => pattern.test(meaning))?.[1];
    if (meant) return meant;
    if (/numeric|decimal/.test(field.inputMode)) return "25";
    // What is already there shows the format that the app expects.
    if (field.value && field.localName === "input")
      return field.value.replace(/\d(?!.*\d)|$/, (digit) => (digit ? (Number(digit) % 9) + 1 : " 2"));
    const sentence = SENTENCES[turn % SENTENCES.length];
    return field.localName === "input" ? sentence : `${field.value ?? ""}\n${sentence} ${MORE}`.trim();
  };

  fields.valueFor = (path, turn) => {
    const field = controls.find(path);
    const value = field && ray.observe.quietly(() => valueFor(field, turn));
    return value?.slice(0, field.maxLength > 0 ? field.maxLength : undefined);
  };

  /** A label stands for its control. */
  fields.controlOf = (element) => element.closest("label")?.control ?? element;
  const textFieldOf = (element) =>
    element.matches("input, textarea") || element.isContentEditable ? element : fields.controlOf(element);

  /** Why the element cannot take the text. A problem that is not `final` may pass with time. */
  fields.refusal = (element, text) => {
    const field = textFieldOf(element);
    const type = field.localName === "input" ? field.type : null;
    if (type ? ![...TYPED, ...PICKED].includes(type) : field.localName !== "textarea" && !field.isContentEditable)
      return { problem: "takes no text", final: true };
    if (type === "number" && text.trim() !== "" && Number.isNaN(+text))
      return { problem: "takes numbers only", final: true };
    return elements.disabled(field) || field.readOnly ? { problem: "is disabled or read-only" } : {};
  };

  /** Focus a field and select its text, so that typing replaces it. One that takes no typing gets the value at once. */
  fields.enter = (path, text, preventScroll) => {
    const element = controls.find(path);
    if (!element) return {};
    const [field, value] = [textFieldOf(element), text.trim()];
    field.focus({ preventScroll });
    if (field.localName === "input" && !TYPED.includes(field.type)) {
      elements.setValue(field, value);
      if ([value, value.toLowerCase()].includes(ray.observe.quietly(() => field.value))) return {};
      return { problem: `${elements.describe(element)} does not take ${stringify(text)}` };
    }
    if (field.select) field.select();
    else field.ownerDocument.getSelection().selectAllChildren(field);
    return { typed: true };
  };

  fields.choose = (path, index) => {
    const select = controls.find(path);
    if (select?.options?.[index]) elements.setValue(select, select.options[index].value);
  };

  /** How far along its track to click a slider, away from where it is. */
  fields.spotOn = (path, turn) => {
    const slider = controls.find(path);
    const [min, max] = [Number(slider?.min || 0), Number(slider?.max || 100)];
    const high = ray.observe.quietly(() => slider?.value - min > (max - min) / 2);
    return [high ? (turn ? 0.03 : 0.22) : turn ? 0.97 : 0.78, 0.5];
  };

  /** A slider that a click did not move (a vertical one) is set directly. */
  fields.nudge = (path) => {
    const slider = controls.find(path);
    if (!slider || ray.observe.sawInput()) return;
    const [min, max] = [Number(slider.min || 0), Number(slider.max || 100)];
    elements.setValue(
      slider,
      ray.observe.quietly(() => (Math.abs(slider.value - min) < Math.abs(slider.value - max) ? max : min)),
    );
  };

  /** Once this field has had input, note when the page reads it while it still holds what we gave it. */
  fields.follow = (element, path) => (awaited = { field: element?.control ?? element, path });
  fields.gotInput = (field) => field === awaited.field && given.set(field, awaited.path);

  fields.taken = () => taken.splice(0);

  fields.watch = (win) => {
    const read = (field) =>
      given.has(field) && !ray.observe.busy && !taken.includes(given.get(field)) && taken.push(given.get(field));
    const properties = {
      HTMLInputElement: ["value", "valueAsNumber", "valueAsDate", "checked"],
      HTMLSelectElement: ["value", "selectedIndex", "selectedOptions"],
      HTMLTextAreaElement: ["value"],
    };
    for (const owner of Object.keys(properties))
      for (const name of properties[owner]) {
        ray.tap(win[owner].prototype, name, "get", read);
        ray.tap(win[owner].prototype, name, "set", (field) => given.delete(field));
      }
    for (const owner of [win.Document.prototype, win.Element.prototype])
      for (const name of ["querySelector", "querySelectorAll"])
        ray.wrap(owner, name, (query, self, args) => {
          if (given.size && /:checked/.test(args[0]))
            for (const field of given.keys()) if (field.checked !== undefined) read(field);
          return query.apply(self, args);
        });
  };
};
