import { Boxes, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import type { InstalledModel, ModelInfo } from "@/api/schema";
import { FitBadge } from "@/entrants/badges";
import { joined, size } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Confirm } from "@/ui/Confirm";
import { Empty } from "@/ui/States";
import { Stacked, Table } from "@/ui/Table";

export function Installed({ models }: { models: readonly InstalledModel[] }) {
  const [doomed, setDoomed] = useState<ModelInfo>();
  return (
    <Card title="Installed">
      {models.length ? (
        <Table
          label="Installed models"
          rows={models}
          rowKey={({ model }) => model.name}
          columns={[
            {
              title: "Model",
              kind: "wide",
              cell: ({ model, chat, fit, in_use }) => (
                <Stacked below={joined(model.family, model.parameter_size, model.quantization)}>
                  <div className="row">
                    <strong>{model.name}</strong>
                    <FitBadge fit={fit} />
                    {!chat && <Badge>Cannot chat</Badge>}
                    {in_use && <Badge>In use</Badge>}
                  </div>
                </Stacked>
              ),
            },
            { title: "Size", kind: "number", cell: ({ model }) => size(model.size_bytes) },
            {
              title: "Delete",
              kind: "action",
              cell: ({ model, in_use }) => (
                <button
                  type="button"
                  className="button quiet icon"
                  title="Delete"
                  aria-label={`Delete ${model.name}`}
                  disabled={in_use}
                  onClick={() => setDoomed(model)}
                >
                  <Trash2 />
                </button>
              ),
            },
          ]}
        />
      ) : (
        <Empty icon={Boxes} title="No models yet">
          Download a suggested one, or any other by its name.
        </Empty>
      )}
      {doomed && <DeleteModel model={doomed} onClose={() => setDoomed(undefined)} />}
    </Card>
  );
}

function DeleteModel({ model, onClose }: { model: ModelInfo; onClose: () => void }) {
  const remove = api.useMutation("delete", "/api/models", {
    onSuccess: () => refresh("/api/models").then(onClose),
  });
  return (
    <Confirm
      title={`Delete ${model.name}?`}
      verb="Delete"
      mutation={remove}
      onConfirm={() => remove.mutate({ params: { query: { name: model.name } } })}
      onClose={onClose}
    >
      It is removed from the model store, which your own Ollama shares. Its past results are kept.
    </Confirm>
  );
}
