import { ScrollView } from "@getpaseo/plugin/client/ui";
import type { PropsWithChildren, ReactNode } from "react";
import { useWindowDimensions } from "react-native";
import { t } from "../runtime/translation";
import { Banner } from "./Banner";
import { Button } from "./Button";
import { Dialog, DialogButton, useDialog, useDialogAction } from "./Dialog";
import { FormActions } from "./layout";
import { Text } from "./Text";

const MAX_WINDOW_HEIGHT_RATIO = 0.65;

interface ConfirmDialogProps extends PropsWithChildren {
  title?: string;
  /** The first paragraph. */
  text?: string;
  /** Defaults to the label of the control that opened the dialog. */
  confirmLabel?: string;
  onConfirm: () => unknown;
  isDestructive?: boolean;
  isConfirmDisabled?: boolean;
  successMessage?: string;
  /** Scrolls only `children`, so that the buttons stay visible. */
  hasLongContent?: boolean;
}

/** A confirmation or a short form. */
export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const { title, onClose } = useDialog();
  const { run, isPending, errorMessage } = useDialogAction(props.onConfirm, props.successMessage);
  const maxHeight = useWindowDimensions().height * MAX_WINDOW_HEIGHT_RATIO;
  return (
    <Dialog title={props.title} isScrollable={!props.hasLongContent}>
      {!!props.text && <Text>{props.text}</Text>}
      {props.hasLongContent ? (
        <ScrollView
          tabIndex={0}
          style={{ maxHeight, margin: -6 }}
          contentContainerStyle={{ gap: 20, padding: 6 }}
        >
          {props.children}
        </ScrollView>
      ) : (
        props.children
      )}
      {errorMessage && <Banner tone="danger" text={errorMessage} />}
      <FormActions>
        <Button kind="quiet" label={t("ui.cancel")} onPress={onClose} />
        <Button
          kind={props.isDestructive ? "danger" : "accent"}
          label={props.confirmLabel ?? title}
          isDisabled={props.isConfirmDisabled}
          isPending={isPending}
          onPress={run}
        />
      </FormActions>
    </Dialog>
  );
}

interface DeleteDialogProps extends ConfirmDialogProps {
  /** The name of the item to delete. */
  name: string;
}

export function DeleteDialog({ name, ...dialogProps }: DeleteDialogProps): ReactNode {
  return (
    <ConfirmDialog
      isDestructive
      title={t("ui.deleteTitle", { name })}
      confirmLabel={t("ui.delete")}
      successMessage={t("ui.deleted")}
      {...dialogProps}
    />
  );
}

export function DeleteButton(props: DeleteDialogProps): ReactNode {
  return (
    <DialogButton isIconOnly icon="Trash2" label={t("ui.deleteName", { name: props.name })}>
      <DeleteDialog {...props} />
    </DialogButton>
  );
}
