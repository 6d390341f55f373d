// The buttons for files that Python makes.

import { element, setText } from "./dom.js";

export class Downloads {
  constructor(channel) {
    this.channel = channel;
    this.status = element("span", { role: "status" });
    this.node = element("div", { className: "row downloads" });
  }

  update(files) {
    if (files === this.files) return;
    this.files = files;
    const buttons = files.map(({ label, name, obstacle }, k) =>
      element("button", { disabled: Boolean(obstacle), title: obstacle, onclick: () => this.fetch(k, name) }, label),
    );
    this.node.replaceChildren(...buttons, this.status);
    this.node.hidden = !files.length;
  }

  async fetch(number, name) {
    setText(this.status, `Preparing ${name}…`);
    try {
      await this.channel.idle();
      const headers = { "X-Token": this.channel.latest.token };
      const response = await fetch(new URL(`../download/${number}`, import.meta.url), { headers });
      if (!response.ok) return setText(this.status, `${name} could not be made. ${await response.text()}`);
      const href = URL.createObjectURL(await response.blob());
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      setText(this.status, "");
    } catch {
      setText(this.status, `${name} could not be fetched, because the connection was lost. Try again.`);
    }
  }
}
