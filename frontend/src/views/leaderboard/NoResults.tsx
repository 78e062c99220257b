import { Trophy } from "lucide-react";
import { Link } from "wouter";
import { Empty } from "@/ui/States";

export function NoResults() {
  return (
    <Empty
      icon={Trophy}
      title="No results yet"
      action={
        <Link href="/" className="button primary">
          Start a run
        </Link>
      }
    >
      Finished runs appear here, and so do those that other machines send with{" "}
      <code>bakeoff share</code>.
    </Empty>
  );
}
