import { Dialog } from "./Dialog";
import { Problem } from "./Notice";

type Props = { title: string; mutation: { error: { detail: string } | null; reset: () => void } };

/** Says why a lone button's action failed, where no form has room for the reason. */
export function Refusal({ title, mutation: { error, reset } }: Props) {
  return (
    error && (
      <Dialog title={title} onClose={reset}>
        <Problem error={error} />
      </Dialog>
    )
  );
}
