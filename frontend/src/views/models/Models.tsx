import { Download } from "lucide-react";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { sameModel, useModels } from "@/api/models";
import { FitBadge } from "@/entrants/badges";
import { size } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Refusal } from "@/ui/Refusal";
import { Loaded } from "@/ui/States";
import { Stacked, Table } from "@/ui/Table";
import { Installed } from "./Installed";
import { Partials } from "./Partials";
import { PullRow } from "./PullRow";
import { isUnderWay, usePulls } from "./usePulls";

export default function Models() {
  const models = useModels({ watchUse: true });
  const pulls = usePulls();
  const [name, setName] = useState("");
  const pull = api.useMutation("post", "/api/pulls", { onSuccess: () => refresh("/api/pulls") });
  const start = (wanted: string) => pull.mutate({ body: { name: wanted } });
  const isComing = (wanted: string) =>
    pulls.data?.some((each) => isUnderWay(each) && sameModel(each.name, wanted));

  return (
    <Page title="Models" lead="The model store that every entrant and judge is served from.">
      <Card
        title="Download"
        hint="A download goes on when you leave this page, and resumes where it stopped."
      >
        <Form
          className="row bottom"
          onSubmit={() =>
            pull.mutate({ body: { name: name.trim() } }, { onSuccess: () => setName("") })
          }
        >
          <TextField
            label="Model name"
            required
            placeholder="llama3.2:3b, or hf:HuggingFaceTB/SmolLM2-360M-Instruct"
            value={name}
            onChange={setName}
          />
          <button type="submit" className="button primary" disabled={pull.isPending}>
            <Download /> Download
          </button>
        </Form>
        <Problem error={pulls.error} />
        {!!pulls.data?.length && (
          <ul className="plain-list divided" aria-label="Downloads">
            {pulls.data.map((each) => (
              <PullRow key={each.name} pull={each} onResume={() => start(each.name)} />
            ))}
          </ul>
        )}
      </Card>
      <Partials />
      <Refusal title="The download was not started" mutation={pull} />
      <Loaded query={models}>
        {({ models: installed, suggestions }) => (
          <div className="columns top">
            <Installed models={installed} />
            <Card title="Suggested" hint="From small to large.">
              <Table
                label="Suggested models"
                rows={suggestions}
                rowKey={(model) => model.name}
                columns={[
                  {
                    title: "Model",
                    kind: "wide",
                    cell: (model) => (
                      <Stacked below={model.note}>
                        <div className="row">
                          <strong>{model.name}</strong>
                          <FitBadge fit={model.fit} />
                        </div>
                      </Stacked>
                    ),
                  },
                  { title: "Size", kind: "number", cell: (model) => size(model.size_bytes) },

                  {
                    title: "Download",
                    kind: "action",
                    cell: (model) =>
                      model.installed ? (
                        <Badge>Installed</Badge>
                      ) : (
                        <button
                          type="button"
                          className="button icon"
                          title="Download"
                          aria-label={`Download ${model.name}`}
                          disabled={isComing(model.name)}
                          onClick={() => start(model.name)}
                        >
                          <Download />
                        </button>
                      ),
                  },
                ]}
              />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
