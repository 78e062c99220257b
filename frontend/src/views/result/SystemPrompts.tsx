import type { Report } from "@/api/schema";
import { Card } from "@/ui/Card";
import { Fold } from "@/ui/Fold";

export function SystemPrompts({ report: { plan, entrants } }: { report: Report }) {
  const users = Map.groupBy(entrants, ({ index }) => plan.entrants[index]?.system || null);
  users.delete(null);
  if (!users.size) return null;
  return (
    <Card title="System prompts" hint="Each is put before a case's own.">
      {[...users].map(([prompt, using]) => (
        <Fold key={prompt} title={using.map(({ name }) => name).join(", ")} text={prompt} />
      ))}
    </Card>
  );
}
