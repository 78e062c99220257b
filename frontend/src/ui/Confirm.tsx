import type { ReactNode } from "react";
import { Dialog } from "./Dialog";
import { Problem } from "./Notice";

type Props = {
  title: string;
  verb: string;
  mutation: { isPending: boolean; error: { detail: string } | null };
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
};

export function Confirm({ title, verb, mutation, onConfirm, onClose, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <Problem error={mutation.error} />
      <div className="dialog-actions">
        <button type="button" className="button" onClick={onClose}>
          Keep it
        </button>
        <button
          type="button"
          className="button danger"
          disabled={mutation.isPending}
          onClick={onConfirm}
        >
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
