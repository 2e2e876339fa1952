import * as vscode from "vscode";
import type { Overview, Row, View } from "../core/overview";

/** The two lists and the status bar item. */
export class Views implements vscode.Disposable {
  readonly #needs = new List("coordigent.needs");
  readonly #agents = new List("coordigent.agents");
  readonly #status = vscode.window.createStatusBarItem("coordigent.status", vscode.StatusBarAlignment.Left);

  constructor() {
    this.#status.name = "Coordigent";
    this.#status.command = "coordigent.needs.focus";
    this.#status.show();
  }

  draw({ needs, agents, status }: Overview): void {
    const waiting = needs.rows.length;
    this.#needs.draw(needs);
    this.#needs.tree.badge = { value: waiting, tooltip: `${waiting} waiting for you` };
    this.#agents.draw(agents);
    this.#status.text = status.text;
    this.#status.tooltip = status.tooltip;
    this.#status.backgroundColor = waiting > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.#needs.tree, this.#agents.tree, this.#status).dispose();
  }
}

class List implements vscode.TreeDataProvider<Row> {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly tree: vscode.TreeView<Row>;
  #rows: Row[] = [];

  constructor(id: string) {
    this.tree = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  draw({ rows, message }: View): void {
    if ((this.tree.message ?? "") !== message) {
      this.tree.message = message;
    }
    // A redraw closes the tooltip that is being read.
    if (JSON.stringify(rows) !== JSON.stringify(this.#rows)) {
      this.#rows = rows;
      this.#changed.fire();
    }
  }

  getChildren(parent?: Row): Row[] {
    return parent ? [] : this.#rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const item = new vscode.TreeItem(row.label);
    item.id = `${row.kind}:${row.id}`;
    item.contextValue = row.kind;
    item.description = row.description;
    item.tooltip = row.tooltip;
    item.iconPath = new vscode.ThemeIcon(row.icon);
    if (row.kind === "request") {
      item.command = { command: "coordigent.approve", title: "Review", arguments: [row] };
    }
    return item;
  }
}
