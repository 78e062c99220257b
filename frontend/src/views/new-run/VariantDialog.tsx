import { useState } from "react";
import type { EntrantInput } from "@/api/schema";
import { Dialog } from "@/ui/Dialog";
import { NumberField, SelectField, TextArea, TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { type Entered, isVariant, modelOf, settingsOf } from "./entrants";

const SWITCH = { "": "Default", on: "On", off: "Off" };
const UNSET = {
  ctx: "",
  think: "",
  temp: "",
  kv: "",
  flash: "",
  quant: "",
  ollama: "",
  endpoint: "",
  name: "",
  system: "",
};

type Props = {
  /** A model to vary, or a variant to edit. */
  from: Entered;
  /** Returns the reason, if it is refused. */
  onSave: (entrant: EntrantInput) => string | undefined;
  onClose: () => void;
};

export function VariantDialog({ from, onSave, onClose }: Props) {
  const model = modelOf(from);
  const [settings, setSettings] = useState({ ...UNSET, ...settingsOf(from) });
  const [refusal, setRefusal] = useState<string>();
  const given = Object.entries(settings).filter(([name, value]) => name in UNSET && value.trim());
  const bind = (name: keyof typeof UNSET) => ({
    value: settings[name],
    onChange: (value: string) => setSettings({ ...settings, [name]: value }),
  });

  function add() {
    const typed = given.map(([name, value]) => {
      if (name === "ctx" || name === "temp") return [name, Number(value)];
      const isSwitch = (name === "think" || name === "flash") && value in SWITCH;
      return [name, isSwitch ? value === "on" : value.trim()];
    });
    const reason = onSave({ model, ...Object.fromEntries(typed) });
    setRefusal(reason);
    if (!reason) onClose();
  }

  return (
    <Dialog title={`A variant of ${model}`} onClose={onClose}>
      <Form onSubmit={add}>
        <p className="muted">It runs as an entrant of its own. Set only what should differ.</p>
        <div className="columns narrow">
          <NumberField
            label="Context size"
            min={256}
            step={1}
            placeholder="4096"
            {...bind("ctx")}
          />
          <SelectField<string>
            label="Thinking"
            options={{ ...SWITCH, low: "Low", medium: "Medium", high: "High" }}
            {...bind("think")}
          />
          <NumberField label="Temperature" max={2} placeholder="Default" {...bind("temp")} />
          <SelectField<string>
            label="KV cache"
            options={{ "": "Default", f16: "f16", q8_0: "q8_0", q4_0: "q4_0" }}
            {...bind("kv")}
          />
          <SelectField<string> label="Flash attention" options={SWITCH} {...bind("flash")} />
          <TextField
            label="Quantization"
            placeholder="q8_0"
            pattern="\w{2,12}"
            {...bind("quant")}
          />
          <TextField
            label="Ollama version"
            placeholder="0.24.0"
            pattern="\d+\.\d+\.\d+"
            {...bind("ollama")}
          />
          <TextField
            label="Its own endpoint"
            type="url"
            placeholder="http://localhost:8080/v1"
            {...bind("endpoint")}
          />
          <TextField label="Name in reports" {...bind("name")} />
        </div>
        <TextArea label="System prompt" rows={3} {...bind("system")} />
        <Problem error={refusal ? { detail: refusal } : null} />
        <div className="dialog-actions">
          <button type="submit" className="button primary" disabled={!given.length}>
            {isVariant(from) ? "Save the variant" : "Add the variant"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
