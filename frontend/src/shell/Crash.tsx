import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Empty } from "@/ui/States";

type Props = { path: string; children: ReactNode };
type State = { error: Error | null };

/** Also catches a view's code failing to load, as after an upgrade of the server. */
export class Crash extends Component<Props, State> {
  state: State = { error: null };

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  componentDidUpdate(previous: Props) {
    if (this.state.error && previous.path !== this.props.path) this.setState({ error: null });
  }

  render() {
    if (!this.state.error) return this.props.children;
    const reload = (
      <button type="button" className="button primary" onClick={() => location.reload()}>
        Reload
      </button>
    );
    return (
      <Empty icon={Bug} title="This view could not be shown" action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}
