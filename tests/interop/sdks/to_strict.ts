// Reads one schema a line, and answers each with what OpenAI's SDK makes of it: `{schema}` or `{error}`.
import { createInterface } from "node:readline";

import type { JSONSchema } from "openai/lib/jsonschema";
import { toStrictJsonSchema } from "openai/lib/transform";

function answer(schema: JSONSchema): { schema: JSONSchema } | { error: string } {
  try {
    return { schema: toStrictJsonSchema(schema) };
  } catch (error) {
    return { error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(answer(JSON.parse(line) as JSONSchema)));
}
