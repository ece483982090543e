import { servePlayground } from "./playground.js";

const { PORT } = process.env;
const { url } = await servePlayground(PORT ? Number(PORT) : undefined);
console.log(`The playground is at ${url}`);
