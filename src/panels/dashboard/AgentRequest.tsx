import type { ReactNode } from "react";
import { z } from "zod";
import type { PermissionRequest, PermissionResponse } from "../../host/sdk/types";
import { client } from "../runtime/client";
import { t } from "../runtime/translation";
import { useRetainedState } from "../runtime/useRetainedState";
import { Button, type ButtonKind } from "../ui/Button";
import { Inline, Stack } from "../ui/layout";
import { toggleItem } from "../ui/options";
import { Quote } from "../ui/Quote";
import { Text } from "../ui/Text";
import { TextField } from "../ui/TextField";
import { Checkbox } from "../ui/toggles";

const questionSchema = z.object({
  question: z.string(),
  header: z.string().optional(),
  options: z.array(z.object({ label: z.string(), description: z.string().nullish() })).default([]),
  multiSelect: z.boolean().optional(),
  allowEmpty: z.boolean().optional(),
  isSecret: z.boolean().optional(),
});
const questionsSchema = z.array(questionSchema).min(1);
type Question = z.infer<typeof questionSchema>;

interface Answer {
  selectedLabels: string[];
  text: string;
}

const EMPTY_ANSWER: Answer = { selectedLabels: [], text: "" };

interface AgentRequestProps {
  agentId: string;
  request: PermissionRequest;
  primaryButtonKind: ButtonKind;
}

function sendResponse({ agentId, request }: AgentRequestProps, response: PermissionResponse): Promise<void> {
  return client.paseo.agents.ref(agentId).respondToPermission({ requestId: request.id, response });
}

function formatAnswer({ selectedLabels, text }: Answer): string {
  const typedText = text.trim();
  return (typedText ? [...selectedLabels, typedText] : selectedLabels).join(", ");
}

function DenyButton(props: AgentRequestProps & { label: string }): ReactNode {
  return (
    <Button kind="quiet" label={props.label} onPress={() => sendResponse(props, { behavior: "deny" })} />
  );
}

interface QuestionFieldProps extends Question {
  answer: Answer;
  onChange: (answer: Answer) => void;
}

function QuestionField({
  question,
  options,
  multiSelect,
  isSecret,
  answer,
  onChange,
}: QuestionFieldProps): ReactNode {
  // Without `multiSelect`, each selection or typed text replaces the previous answer.
  const baseAnswer = multiSelect ? answer : EMPTY_ANSWER;

  function setOptionSelected(label: string, isSelected: boolean): void {
    onChange({ ...baseAnswer, selectedLabels: toggleItem(baseAnswer.selectedLabels, label, isSelected) });
  }

  return (
    <Stack gap={10} role="group" aria-label={question}>
      <Text selectable>{question}</Text>
      {options.map(({ label, description }) => (
        <Checkbox
          key={label}
          label={label}
          hint={description ?? undefined}
          value={answer.selectedLabels.includes(label)}
          onChange={(isSelected) => setOptionSelected(label, isSelected)}
        />
      ))}
      <TextField
        isLabelHidden
        label={t("dashboard.yourAnswer")}
        placeholder={t("dashboard.yourAnswer")}
        secureTextEntry={isSecret}
        value={answer.text}
        onChange={(text) => onChange({ ...baseAnswer, text })}
      />
    </Stack>
  );
}

function QuestionForm({ questions, ...props }: AgentRequestProps & { questions: Question[] }): ReactNode {
  const { agentId, request, primaryButtonKind } = props;
  const [answersByIndex, setAnswersByIndex] = useRetainedState<Record<number, Answer>>(
    `answers:${agentId}:${request.id}`,
    {},
  );
  const getAnswer = (index: number): Answer => answersByIndex[index] ?? EMPTY_ANSWER;
  const isComplete = questions.every(
    ({ allowEmpty }, index) => allowEmpty || formatAnswer(getAnswer(index)) !== "",
  );

  async function submitAnswers(): Promise<void> {
    // Paseo's providers look up each answer by its question's header.
    const answers = Object.fromEntries(
      questions.map(({ header, question }, index) => [header ?? question, formatAnswer(getAnswer(index))]),
    );
    await sendResponse(props, { behavior: "allow", updatedInput: { ...request.input, answers } });
    setAnswersByIndex({});
  }

  return (
    <>
      {questions.map((question, index) => (
        <QuestionField
          key={index}
          {...question}
          answer={getAnswer(index)}
          onChange={(answer) => setAnswersByIndex({ ...answersByIndex, [index]: answer })}
        />
      ))}
      <Inline>
        <Button
          kind={primaryButtonKind}
          label={t("dashboard.answer")}
          isDisabled={!isComplete}
          onPress={submitAnswers}
        />
        <DenyButton {...props} label={t("dashboard.decline")} />
      </Inline>
    </>
  );
}

/** Returns the request's command or plan if it has one, and otherwise its file path and the tool's whole input. */
function formatRequestDetails({ detail, input, metadata }: PermissionRequest): string {
  const commandOrPlan = detail?.command ?? input?.command ?? input?.plan;
  if (typeof commandOrPlan === "string") return commandOrPlan;
  const toolInput = input ?? metadata?.rawRequest;
  return [detail?.filePath, toolInput && JSON.stringify(toolInput, null, 2)].filter(Boolean).join("\n");
}

/** A provider's own permission request or question, which is answered through Paseo. */
export function AgentRequest(props: AgentRequestProps): ReactNode {
  const { request, primaryButtonKind } = props;
  const questions = request.kind === "question" && questionsSchema.safeParse(request.input?.questions).data;
  if (questions) return <QuestionForm {...props} questions={questions} />;
  const details = formatRequestDetails(request);
  return (
    <>
      <Text selectable>
        {[request.title ?? request.name, request.description].filter(Boolean).join("\n")}
      </Text>
      {!!details && <Quote format={request.kind === "plan" ? "markdown" : "code"} text={details} />}
      <Inline>
        {request.kind !== "question" && (
          <Button
            kind={primaryButtonKind}
            label={t(request.kind === "tool" ? "dashboard.allow" : "dashboard.do.approve")}
            // If the response names no action, Paseo allows this one call and stores no rule.
            onPress={() => sendResponse(props, { behavior: "allow" })}
          />
        )}
        <DenyButton {...props} label={t("dashboard.deny")} />
      </Inline>
    </>
  );
}
