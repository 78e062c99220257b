import { reworded } from "@/api/wording";

/** A sentence from the server, where backticks mark a command. */
export function Prose({ text }: { text: string }) {
  return reworded(text)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
