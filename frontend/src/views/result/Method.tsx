import type { Report } from "@/api/schema";
import { describeGpus } from "@/entrants/describe";
import { capacity, counted, heading, joined, rate, seconds, size, whole } from "@/format";
import { Card } from "@/ui/Card";
import { Facts } from "@/ui/Facts";

export function Method({ report }: { report: Report }) {
  const { machine, suite, plan } = report;
  const { min_quality, min_tps, max_memory_bytes, max_wait_s, patience_s } = plan.needs;
  return (
    <div className="columns">
      {machine && (
        <Card title="Hardware">
          <Facts
            facts={{
              GPU: describeGpus(machine),
              CPU: joined(machine.cpu, counted(machine.cores, "core")),
              RAM: capacity(machine.ram_bytes),
              Driver: machine.gpus[0]?.driver,
              System: joined(machine.hostname, machine.os),
              Tier: report.tier && heading(report.tier),
            }}
          />
        </Card>
      )}
      <Card title="Method">
        <Facts
          facts={{
            Suite:
              suite &&
              joined(
                suite.name,
                counted(suite.cases, "case"),
                `${whole(suite.checked)} checked`,
                plan.repeat > 1 && `${plan.repeat} times each`,
              ),
            Pick:
              suite &&
              (report.recommendation.basis === "score"
                ? "By Score"
                : `By answers and wait, with ${seconds(patience_s)} of patience`),
            Mode:
              report.mode &&
              joined(
                heading(report.mode),
                plan.until_sure && "until sure",
                !!plan.budget_s && `budget ${seconds(plan.budget_s)}`,
                !plan.cache && "nothing reused",
              ),
            Needs:
              suite &&
              joined(
                `Quality from ${min_quality}`,
                !!min_tps && `from ${rate(min_tps)}`,
                !!max_memory_bytes && `up to ${size(max_memory_bytes)}`,
                !!max_wait_s && `a wait of up to ${seconds(max_wait_s)}`,
              ),
            Version: `bakeoff ${report.version}`,
            Hash: <code>{report.hash}</code>,
            Fingerprint: <code>{report.fingerprint}</code>,
          }}
        />
      </Card>
    </div>
  );
}
