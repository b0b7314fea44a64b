import { useState } from "react";
import type { OpenedConversation } from "../../../contracts/conversations";
import { useRetainedState, type StateSetter } from "../../runtime/useRetainedState";
import { useSurface } from "../../ui/surface";

type StartConversation = (idempotencyKey: string) => Promise<OpenedConversation>;

interface ConversationForm<Form> {
  form: Form;
  setForm: StateSetter<Form>;
  /** The idempotency key changes only when the form changes or succeeds, so a repeated press starts nothing twice. */
  submit: (startConversation: StartConversation) => Promise<void>;
}

/** The state of a form that starts a conversation, then resets to `emptyForm` and opens the chat. */
export function useConversationForm<Form>(stateKey: string, emptyForm: Form): ConversationForm<Form> {
  const { navigation } = useSurface();
  const [form, setForm] = useRetainedState(stateKey, emptyForm);
  const [nonce, setNonce] = useState(Math.random);

  async function submit(startConversation: StartConversation): Promise<void> {
    const { agentId } = await startConversation(JSON.stringify([nonce, form]));
    setNonce(Math.random());
    setForm(emptyForm);
    navigation?.openAgent({ agentId });
  }

  return { form, setForm, submit };
}
