// Canvases have at least two pixels per CSS pixel, so that a saved picture is sharp on any display.

export const SCREEN_PIXEL_RATIO = devicePixelRatio;
export const PIXEL_RATIO = Math.max(2, Math.ceil(SCREEN_PIXEL_RATIO));

globalThis.devicePixelRatio = PIXEL_RATIO; // uPlot has no option for it, and reads this when it is imported
