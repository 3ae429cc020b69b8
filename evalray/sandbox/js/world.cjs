// Loaded first by every Node.js process of a project. A page that is rendered ahead of time must see the date that
// the browser will see, or a footer's year would differ and the framework would throw.
const EPOCH_MS = 1_749_983_445_000;

const RealDate = Date;
const shift = EPOCH_MS - RealDate.now();
globalThis.Date = new Proxy(RealDate, {
  apply: () => new RealDate(RealDate.now()).toString(),
  construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [RealDate.now()], kind),
});
const realNow = RealDate.now;
RealDate.now = () => realNow() + shift;
