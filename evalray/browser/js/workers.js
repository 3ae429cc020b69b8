// Nothing says when a worker is done, so until it answers, page time runs no faster than real time.
(ray, { Math, Promise, Set, WeakMap, setTimeout }) => {
  const PATIENCE_MS = 3000; // for a worker that has not answered
  const AFTER_ANSWER_MS = 200; // it may have more to say
  const KNOWN_AFTER = 3; // answers
  const QUICK_MS = 5; // of real time
  const workers = (ray.workers = { realPaceUntil: 0 });
  const tallies = new WeakMap(); // by worker
  const owing = new Set(); // the tallies of those that may still speak
  let onAnswered = null;

  /** One that has never said more than it was asked, as when it is asked for each frame's positions. */
  const onlyAnswers = ({ questions, answers }) => answers >= KNOWN_AFTER && answers <= questions;

  const asked = (tally) => {
    tally.questions++;
    owing.add(tally);
    workers.realPaceUntil = ray.clock.now + PATIENCE_MS;
  };

  const answered = (tally) => {
    tally.answers++;
    if (onlyAnswers(tally)) owing.delete(tally);
    else owing.add(tally);
    workers.realPaceUntil = Math.min(workers.realPaceUntil, ray.clock.now + (owing.size ? AFTER_ANSWER_MS : 0));
    if (!owing.size) onAnswered?.();
  };

  /** Give the workers a moment of real time. Only the tab can tell whether they got a core in it, but asking is dear. */
  workers.breathe = async () => {
    if ([...owing].every(onlyAnswers)) {
      await new Promise((resolve) => setTimeout((onAnswered = resolve), QUICK_MS));
      if (!owing.size) return ray.drain();
    }
    await ray.ask("breath");
  };

  workers.watch = (win, notice) => {
    const unheard = { questions: 0, answers: 0 }; // for the kinds of worker whose answers we do not see
    const expect = (tally, result) => (notice(), asked(tally), result);
    ray.wrapClass(win, "Worker", (construct, args) => {
      const [worker, tally] = [construct(args), { questions: 0, answers: 0 }];
      tallies.set(worker, tally);
      worker.addEventListener("message", () => answered(tally));
      return expect(tally, worker);
    });
    ray.wrapClass(win, "SharedWorker", (construct, args) => expect(unheard, construct(args)));
    const asks = (call, self, args) => expect(tallies.get(self) ?? unheard, call.apply(self, args));
    ray.wrap(win.Worker.prototype, "postMessage", asks);
    ray.wrap(win.ServiceWorkerContainer?.prototype, "register", asks);
  };
};
