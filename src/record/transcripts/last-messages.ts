import { LONGEST_MESSAGE, MOST_MESSAGES } from "../formats/transcript.ts";

/** Follows what the main agent says in one file, and keeps the last message of each of its latest turns. */
export class LastMessages {
  private readonly ended: string[] = [];
  private latest = "";
  /** The message whose pieces are arriving. */
  private open: { id: unknown; text: string } | undefined;

  said(text: string): void {
    if (/\S/.test(text)) this.latest = text.slice(0, LONGEST_MESSAGE);
  }

  /** For formats that stream a message. A piece with another id begins the next one. */
  saidPiece(piece: string, id?: unknown): void {
    if (this.open?.id !== id) this.messageEnded();
    this.open ??= { id, text: "" };
    if (this.open.text.length < LONGEST_MESSAGE) this.open.text += piece;
  }

  messageEnded(): void {
    this.said(this.open?.text ?? "");
    this.open = undefined;
  }

  turnEnded(): void {
    this.messageEnded();
    // The copy frees the long string that a slice would keep alive.
    if (this.latest !== "") this.ended.push(Buffer.from(this.latest.trim()).toString());
    if (this.ended.length > MOST_MESSAGES) this.ended.shift();
    this.latest = "";
  }

  /** Called at the file's end. A turn that was cut off gives the last thing said in it. */
  all(): string[] {
    this.turnEnded();
    return this.ended;
  }
}
