import { Eraser, MessagesSquare } from "lucide-react";
import { useEffect, useState } from "react";
import { NumberField, TextArea } from "@/ui/Field";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/States";
import { Composer } from "./Composer";
import { SideCard } from "./SideCard";
import { TurnView } from "./TurnView";
import { type Address, hasEnded, isComplete, useConversation } from "./useConversation";
import { useFollow } from "./useFollow";
import { forPlayground } from "./wording";
import "./Playground.css";

const SIDES = ["A", "B"];

function rememberedAddresses(): Address[] {
  return SIDES.map((side) => ({
    url: localStorage.getItem(`playground.${side}.url`) ?? "",
    model: localStorage.getItem(`playground.${side}.model`) ?? "",
    key: "",
  }));
}

export default function Playground() {
  const [addresses, setAddresses] = useState(rememberedAddresses);
  const [settings, setSettings] = useState({
    system: "",
    temperature: "0.7",
    top_p: "1",
    max_tokens: "1024",
  });
  const conversation = useConversation();
  const { turns, busy } = conversation;

  useFollow(turns.length);

  // Keys stay in memory only.
  useEffect(() => {
    for (const [place, { url, model }] of addresses.entries()) {
      localStorage.setItem(`playground.${SIDES[place]}.url`, url);
      localStorage.setItem(`playground.${SIDES[place]}.model`, model);
    }
  }, [addresses]);

  const bind = (name: keyof typeof settings) => ({
    value: settings[name],
    onChange: (value: string) => setSettings({ ...settings, [name]: value }),
  });

  function send(prompt: string) {
    const { system, ...numbers } = settings;
    const given = Object.entries(numbers).flatMap(([name, text]) =>
      text ? [[name, Number(text)]] : [],
    );
    return conversation.send(prompt, addresses, { system, ...Object.fromEntries(given) });
  }

  return (
    <Page
      title="Playground"
      lead="One conversation with two endpoints at once. Nothing of it is stored."
      actions={
        <button
          type="button"
          className="button"
          disabled={!turns.length}
          onClick={conversation.clear}
        >
          <Eraser /> New conversation
        </button>
      }
    >
      <div className="columns sides">
        {addresses.map((address, place) => (
          <SideCard
            key={SIDES[place]}
            title={`Side ${SIDES[place]}`}
            address={address}
            onChange={(edited) => setAddresses((all) => all.with(place, edited))}
          />
        ))}
      </div>
      <details className="card settings">
        <summary>System prompt and settings</summary>
        <div className="stack">
          <TextArea label="System prompt" rows={2} {...bind("system")} />
          <div className="columns narrow">
            <NumberField label="Temperature" max={2} step={0.1} {...bind("temperature")} />
            <NumberField label="Top p" max={1} step={0.05} {...bind("top_p")} />
            <NumberField label="Tokens per reply" min={1} step={1} {...bind("max_tokens")} />
          </div>
        </div>
      </details>
      {!turns.length && (
        <Empty icon={MessagesSquare} title="Ask both the same thing">
          Fill in one side or both. Two models on one machine slow each other down here; a run times
          each alone.
        </Empty>
      )}
      {turns.map((turn, index) => (
        <TurnView key={index} turn={turn} streaming={busy && index === turns.length - 1} />
      ))}
      <Composer
        ready={addresses.some(isComplete)}
        busy={busy}
        answered={!!turns.at(-1)?.replies.some(hasEnded)}
        error={conversation.error && forPlayground(conversation.error.detail)}
        onSend={send}
        onStop={conversation.stop}
      />
    </Page>
  );
}
