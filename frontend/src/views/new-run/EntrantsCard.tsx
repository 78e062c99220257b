import { Plus, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import type { EntrantInput, InstalledModel, ModelList } from "@/api/schema";
import { FitBadge } from "@/entrants/badges";
import { describeModel } from "@/entrants/describe";
import { size } from "@/format";
import { Card } from "@/ui/Card";
import { TextField } from "@/ui/Field";
import { Notice, Problem } from "@/ui/Notice";
import { Segments } from "@/ui/Segments";
import { SuggestField } from "@/ui/SuggestField";
import { Choice } from "./Choice";
import { describeEntrant, modelOf, type Section } from "./draft";
import { VariantDialog } from "./VariantDialog";

type Offer = { entrant: string | EntrantInput; note: string; fit?: InstalledModel["fit"] };

const SOURCES = { store: "On this machine", endpoint: "On a running server" };

export function EntrantsCard({ draft, change, list }: Section & { list: ModelList }) {
  const [added, setAdded] = useState<(string | EntrantInput)[]>([]);
  const [varying, setVarying] = useState<string>();
  const served = api.useMutation("post", "/api/endpoint-models");
  const remote = draft.runtime === "endpoint";
  const installed = list.models.filter(({ chat }) => chat);

  const listed: Offer[] = remote
    ? (served.data ?? []).map((model) => ({ entrant: model.name, note: describeModel(model) }))
    : installed.length
      ? installed.map(({ model, fit }) => ({
          entrant: model.name,
          note: describeModel(model),
          fit,
        }))
      : list.suggestions.map(({ name, size_bytes, note, fit }) => ({
          entrant: name,
          note: `${note} ${size(size_bytes)}`,
          fit,
        }));
  const offers: Offer[] = [
    ...listed,
    ...[...new Set([...added, ...draft.entrants])]
      .filter((entrant) => !listed.some((offer) => offer.entrant === entrant))
      .map((entrant) => ({
        entrant,
        note: entrant === modelOf(entrant) ? "Added by name" : "Variant",
      })),
  ];

  function pick(entrant: string | EntrantInput, picked: boolean) {
    const others = draft.entrants.filter((other) => other !== entrant);
    change({ entrants: picked ? [...others, entrant] : others });
  }

  function add(entrant: string | EntrantInput) {
    const known = offers.find(
      (offer) => describeEntrant(offer.entrant) === describeEntrant(entrant),
    );
    if (!known) setAdded([...added, entrant]);
    pick(known?.entrant ?? entrant, true);
  }

  function switchSource(source: keyof typeof SOURCES) {
    setAdded([]);
    change({ runtime: source === "endpoint" ? "endpoint" : "auto", entrants: [] });
  }

  return (
    <Card
      title="Models"
      hint="Each is timed alone, then asked the same questions."
      actions={
        <Segments
          label="Where the models are"
          options={SOURCES}
          value={remote ? "endpoint" : "store"}
          onChange={switchSource}
        />
      }
    >
      {remote && (
        <div className="row bottom">
          <TextField
            label="Endpoint: Ollama, or OpenAI-compatible if it ends in /v1"
            type="url"
            required
            placeholder="http://localhost:11434"
            value={draft.endpoint}
            onChange={(endpoint) => change({ endpoint })}
            onKeyDown={onEnter(() => served.mutate({ body: { url: draft.endpoint } }))}
          />
          <button
            type="button"
            className="button"
            disabled={!draft.endpoint || served.isPending}
            onClick={() => served.mutate({ body: { url: draft.endpoint } })}
          >
            List its models
          </button>
        </div>
      )}
      {remote && <Problem error={served.error} />}
      {!remote && !installed.length && (
        <Notice tone="accent">
          <strong>No models are installed yet.</strong> Tick two or three, and they are downloaded
          when the run starts.
        </Notice>
      )}
      {offers.length > 0 && (
        <fieldset className="choices" aria-label="Entrants">
          {offers.map(({ entrant, note, fit }) => (
            <Choice
              key={describeEntrant(entrant)}
              title={describeEntrant(entrant)}
              note={note}
              badge={fit && <FitBadge fit={fit} />}
              checked={draft.entrants.includes(entrant)}
              onChange={(event) => pick(entrant, event.target.checked)}
              actions={
                entrant === modelOf(entrant) && (
                  <button
                    type="button"
                    className="button quiet icon"
                    title="Add a variant with other settings"
                    aria-label={`Add a variant of ${entrant}`}
                    onClick={() => setVarying(entrant)}
                  >
                    <SlidersHorizontal />
                  </button>
                )
              }
            />
          ))}
        </fieldset>
      )}
      <AddByName suggestions={remote ? [] : list.suggestions.map(({ name }) => name)} onAdd={add} />
      {varying && (
        <VariantDialog model={varying} onAdd={add} onClose={() => setVarying(undefined)} />
      )}
    </Card>
  );
}

function AddByName({
  suggestions,
  onAdd,
}: {
  suggestions: string[];
  onAdd: (name: string) => void;
}) {
  const [name, setName] = useState("");
  function add() {
    if (name.trim()) onAdd(name.trim());
    setName("");
  }
  return (
    <div className="row bottom">
      <SuggestField
        label="Add a model by name"
        placeholder="llama3.2:3b, or qwen3:8b@think=off"
        suggestions={suggestions}
        value={name}
        onChange={setName}
        onKeyDown={onEnter(add)}
      />
      <button type="button" className="button" disabled={!name.trim()} onClick={add}>
        <Plus /> Add
      </button>
    </div>
  );
}

/** Enter would otherwise start the run. */
const onEnter = (action: () => void) => (event: React.KeyboardEvent) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  action();
};
