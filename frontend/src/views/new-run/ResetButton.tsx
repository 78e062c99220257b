import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { Confirm } from "@/ui/Confirm";

export function ResetButton({ onReset }: { onReset: () => void }) {
  const [asking, setAsking] = useState(false);
  return (
    <div className="row">
      <button type="button" className="button quiet" onClick={() => setAsking(true)}>
        <RotateCcw /> Reset the form
      </button>
      {asking && (
        <Confirm
          title="Reset the form?"
          verb="Reset"
          mutation={{ isPending: false, error: null }}
          onConfirm={onReset}
          onClose={() => setAsking(false)}
        >
          Its variants and prompts are lost, and every choice goes back to its default.
        </Confirm>
      )}
    </div>
  );
}
