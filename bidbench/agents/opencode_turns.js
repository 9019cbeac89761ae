// A plug-in for OpenCode. It takes each line of standard input as a user's turn, and prints a line
// when OpenCode is ready for the next.
import { createInterface } from "node:readline"

let rehearsal

export const Turns = async ({ client }) => {
  serve(client).then(
    () => process.exit(0),
    (error) => (console.error(error), process.exit(1)),
  )
  return {
    "chat.headers": async ({ sessionID }) => {
      if (sessionID === rehearsal) throw new Error("Not to be sent")
    },
  }
}

async function serve({ session }) {
  // Without a title, it would ask the model for one.
  const open = async () => (await session.create({ body: { title: "attempt" } })).data.id
  const say = (id, text) => session.prompt({ path: { id }, body: { parts: [{ type: "text", text }] } })
  // A first turn loads a second's worth of code. This one stops short of its request.
  rehearsal = await open()
  await say(rehearsal, "Ready?")
  const id = await open()
  console.log(JSON.stringify({ idle: true }))
  for await (const line of createInterface({ input: process.stdin })) {
    const { error, data } = await say(id, JSON.parse(line))
    console.log(JSON.stringify({ idle: true, error: error ?? data.info.error }))
  }
}
