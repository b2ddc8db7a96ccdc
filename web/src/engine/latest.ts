import type {Answer, Engine, Question, Topic} from './engine';

/**
 * The newest answer to a question that keeps changing, for code that draws and cannot wait.
 * One question is in flight at a time, so a slow worker never builds up a backlog.
 */
export class Latest<K extends Topic> {
  private answer: Answer<K> | undefined;
  private askedKey: string | undefined;
  private inFlight = false;

  constructor(
    private readonly engine: Engine,
    private readonly topic: K,
    private readonly onAnswer: () => void,
  ) {}

  /** `version` stands for state in the worker that the answer also depends on. */
  get(question: Question<K>, version = 0): Answer<K> | undefined {
    const key = `${version} ${JSON.stringify(question)}`;
    if (key !== this.askedKey && !this.inFlight) {
      this.askedKey = key;
      this.inFlight = true;
      void this.engine
        .ask(this.topic, question)
        .then((answer) => (this.answer = answer))
        .catch((error: unknown) => {
          this.answer = undefined;
          this.engine.onFailure?.(error);
        })
        .finally(() => {
          this.inFlight = false;
          this.onAnswer();
        });
    }
    return this.answer;
  }
}
