import { Pencil, Plus, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import type { InstalledModel, ModelList } from "@/api/schema";
import { FitBadge } from "@/entrants/badges";
import { describeModel } from "@/entrants/describe";
import { size } from "@/format";
import { Card } from "@/ui/Card";
import { TextField } from "@/ui/Field";
import { Notice, Problem } from "@/ui/Notice";
import { Segments } from "@/ui/Segments";
import { SuggestField } from "@/ui/SuggestField";
import { Choice } from "./Choice";
import type { Section } from "./draft";
import { type Entered, isVariant, nameOf, settingsOf, spell } from "./entrants";
import { VariantDialog } from "./VariantDialog";

type Offer = { entrant: Entered; note: string; fit?: InstalledModel["fit"] };

const SOURCES = { store: "On this machine", endpoint: "On a running server" };

// By value, since a form that was kept is read back from JSON.
const same = (a: Entered, b?: Entered) => JSON.stringify(a) === JSON.stringify(b);
const includes = (all: Entered[], entrant: Entered) => all.some((each) => same(each, entrant));

export function EntrantsCard({ draft, change, list }: Section & { list: ModelList }) {
  const [varying, setVarying] = useState<Entered>();
  const served = api.useMutation("post", "/api/endpoint-models", {
    onSettled: (models) => change({ served: models ?? [] }),
  });
  const remote = draft.runtime === "endpoint";
  const installed = list.models.filter(({ chat }) => chat);

  const listed: Offer[] = remote
    ? draft.served.map((model) => ({ entrant: model.name, note: describeModel(model) }))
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
    ...[...draft.added, ...draft.entrants.filter((each) => !includes(draft.added, each))]
      .filter((entrant) => !listed.some((offer) => offer.entrant === entrant))
      .map((entrant) => ({
        entrant,
        note: !isVariant(entrant)
          ? "Added by name"
          : settingsOf(entrant).name
            ? spell(entrant)
            : "Variant",
      })),
  ];

  function pick(entrant: Entered, picked: boolean) {
    const others = draft.entrants.filter((other) => !same(other, entrant));
    change({ entrants: picked ? [...others, entrant] : others });
  }

  /** Returns the reason, if it is refused. */
  function add(entrant: Entered, replaced?: Entered) {
    const known = offers.find(
      (offer) => !same(offer.entrant, replaced) && nameOf(offer.entrant) === nameOf(entrant),
    )?.entrant;
    if (known && spell(known) !== spell(entrant)) {
      return `${nameOf(entrant)} is the name of another entrant; choose another name, or edit that one.`;
    }
    const others = (all: Entered[]) =>
      all.filter((other) => !same(other, replaced) && !same(other, known));
    change({
      added: [...others(draft.added), known ?? entrant],
      entrants: [...others(draft.entrants), known ?? entrant],
    });
  }

  function switchSource(source: keyof typeof SOURCES) {
    change({ runtime: source === "endpoint" ? "endpoint" : "auto", entrants: [], added: [] });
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
              key={nameOf(entrant)}
              title={nameOf(entrant)}
              note={note}
              badge={fit && <FitBadge fit={fit} />}
              checked={includes(draft.entrants, entrant)}
              onChange={(event) => pick(entrant, event.target.checked)}
              actions={
                <button
                  type="button"
                  className="button quiet icon"
                  title={isVariant(entrant) ? "Edit" : "Add a variant with other settings"}
                  aria-label={`${isVariant(entrant) ? "Edit" : "Add a variant of"} ${nameOf(entrant)}`}
                  onClick={() => setVarying(entrant)}
                >
                  {isVariant(entrant) ? <Pencil /> : <SlidersHorizontal />}
                </button>
              }
            />
          ))}
        </fieldset>
      )}
      <AddByName suggestions={remote ? [] : list.suggestions.map(({ name }) => name)} onAdd={add} />
      {varying && (
        <VariantDialog
          from={varying}
          onSave={(variant) => add(variant, isVariant(varying) ? varying : undefined)}
          onClose={() => setVarying(undefined)}
        />
      )}
    </Card>
  );
}

function AddByName({
  suggestions,
  onAdd,
}: {
  suggestions: string[];
  onAdd: (name: string) => string | undefined;
}) {
  const [name, setName] = useState("");
  const [refusal, setRefusal] = useState<string>();
  function add() {
    if (!name.trim()) return;
    const reason = onAdd(name.trim());
    setRefusal(reason);
    if (!reason) setName("");
  }
  return (
    <>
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
      <Problem error={refusal ? { detail: refusal } : null} />
    </>
  );
}

const onEnter = (action: () => void) => (event: React.KeyboardEvent) => {
  if (event.key === "Enter") action();
};
