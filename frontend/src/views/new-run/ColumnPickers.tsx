import { Checkbox, SelectField } from "@/ui/Field";

export type Picks = {
  prompt_column: string;
  expected_column: string;
  id_column: string;
  fields: string[];
};

export const NO_PICKS: Picks = {
  prompt_column: "",
  expected_column: "",
  id_column: "",
  fields: [],
};

type Props = { names: string[]; picks: Picks; onChange: (picks: Picks) => void };

export function ColumnPickers({ names, picks, onChange }: Props) {
  const options: Record<string, string> = {
    "": "Found by name",
    ...Object.fromEntries(names.map((name) => [name, name])),
  };
  const toggle = (name: string, on: boolean) =>
    onChange({
      ...picks,
      expected_column: "",
      fields: names.filter((each) => (each === name ? on : picks.fields.includes(each))),
    });

  return (
    <>
      <div className="columns narrow">
        <SelectField
          label="Prompt column"
          options={options}
          value={picks.prompt_column}
          onChange={(prompt_column) => onChange({ ...picks, prompt_column })}
        />
        <SelectField
          label="Answer column"
          options={picks.fields.length ? { ...options, "": "The fields below" } : options}
          value={picks.expected_column}
          onChange={(expected_column) => onChange({ ...picks, expected_column, fields: [] })}
        />
        <SelectField
          label="Id column"
          options={options}
          value={picks.id_column}
          onChange={(id_column) => onChange({ ...picks, id_column })}
        />
      </div>
      <details>
        <summary>Extract several columns as JSON</summary>
        <fieldset className="columns narrow" aria-label="Fields to extract">
          {names.map((name) => (
            <Checkbox
              key={name}
              label={name}
              value={picks.fields.includes(name)}
              onChange={(on) => toggle(name, on)}
            />
          ))}
        </fieldset>
      </details>
    </>
  );
}
