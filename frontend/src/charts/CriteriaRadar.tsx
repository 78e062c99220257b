import { useState } from "react";
import { PolarAngleAxis, PolarGrid, PolarRadiusAxis, Radar, RadarChart, Tooltip } from "recharts";
import type { EntrantReport, Marks } from "@/api/schema";
import { CRITERIA } from "@/entrants/criteria";
import { EntrantName, useLooks } from "@/entrants/EntrantName";
import { Mark } from "@/entrants/Mark";
import { heading, points } from "@/format";
import { AXIS, Tip, TipRow } from "./parts";

// More outlines than this cannot be told apart, so the rest wait behind their checkboxes.
const SHOWN_AT_FIRST = 3;

type Spoke = { criterion: keyof Marks };

export default function CriteriaRadar({ entrants }: { entrants: readonly EntrantReport[] }) {
  const looks = useLooks();
  const judged = entrants.filter((entrant) => entrant.criteria);
  const [choices, setChoices] = useState(new Map<string, boolean>());
  const shown = judged.filter(({ name }, place) => choices.get(name) ?? place < SHOWN_AT_FIRST);

  return (
    <>
      <RadarChart
        responsive
        width="100%"
        height={290}
        outerRadius="76%"
        cy="54%"
        aria-label="The judge's mean marks"
        data={CRITERIA.map((criterion): Spoke => ({ criterion }))}
      >
        <PolarGrid stroke="var(--line-strong)" strokeOpacity={0.6} />
        <PolarAngleAxis dataKey="criterion" tick={AXIS.tick} tickFormatter={heading} />
        <PolarRadiusAxis domain={[1, 5]} tickCount={5} tick={false} axisLine={false} />
        <Tooltip
          cursor={false}
          isAnimationActive={false}
          content={({ payload }) => <SpokeTip spoke={payload[0]?.payload} entrants={shown} />}
        />
        {shown.map(({ name, criteria }) => (
          <Radar
            key={name}
            dataKey={({ criterion }: Spoke) => criteria?.[criterion]}
            stroke={looks(name).color}
            strokeWidth={2}
            fill={looks(name).color}
            fillOpacity={0.08}
            isAnimationActive={false}
            activeDot={false}
            dot={({ cx, cy, index }) => (
              <Mark key={index} look={looks(name)} cx={cx} cy={cy} scale={0.85} />
            )}
          />
        ))}
      </RadarChart>
      <fieldset className="legend" aria-label="Entrants on the radar">
        {judged.map((entrant) => (
          <label key={entrant.name} className="checkbox">
            <input
              type="checkbox"
              checked={shown.includes(entrant)}
              onChange={(event) =>
                setChoices(new Map(choices).set(entrant.name, event.target.checked))
              }
            />
            <EntrantName name={entrant.name} />
          </label>
        ))}
      </fieldset>
    </>
  );
}

function SpokeTip({ spoke, entrants }: { spoke?: Spoke; entrants: readonly EntrantReport[] }) {
  if (!spoke) return null;
  return (
    <Tip title={heading(spoke.criterion)}>
      {entrants.map(({ name, criteria }) => (
        <TipRow key={name} label={<EntrantName name={name} />}>
          {points(criteria?.[spoke.criterion])}
        </TipRow>
      ))}
    </Tip>
  );
}
