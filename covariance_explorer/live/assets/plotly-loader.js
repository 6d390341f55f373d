// plotly.js is large, so it is run only once the canvas has shown a first picture.

import { alert } from "./alerts.js";
import { element } from "./dom.js";

/** Null until loaded. Our own reference, because st.plotly_chart would overwrite window.Plotly. */
export let Plotly = null;
export let unavailable = false;
let loading;

export function loadPlotly() {
  return (loading ??= new Promise((done) => {
    const onload = () => done((Plotly = window.Plotly));
    const onerror = () => {
      alert("plotly", "Plotly's script could not be loaded, so charts have no hover or zoom, and some are missing. Reload the page.");
      done((unavailable = true));
    };
    document.head.append(element("script", { src: new URL("plotly.js", import.meta.url).href, onload, onerror }));
  }));
}
