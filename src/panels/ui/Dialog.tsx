import { Modal } from "@getpaseo/plugin/client/ui";
import { createContext, useContext, useState, type PropsWithChildren, type ReactNode } from "react";
import { Button, type ButtonProps } from "./Button";
import { SurfaceContext, useSurface } from "./surface";
import { useAction, type AsyncAction } from "./useAction";

interface DialogContextValue {
  /** The dialog's default title. */
  title: string;
  onClose: () => void;
}

const DialogContext = createContext<DialogContextValue>(null as never);

export function useDialog(): DialogContextValue {
  return useContext(DialogContext);
}

/** Shows the dialog in `children`. Use it directly for a dialog that must outlive the control that opened it. */
export function DialogProvider({ children, ...dialog }: PropsWithChildren<DialogContextValue>): ReactNode {
  return <DialogContext.Provider value={dialog}>{children}</DialogContext.Provider>;
}

interface DialogTriggerProps extends PropsWithChildren {
  title: string;
  renderControl: (openDialog: () => void) => ReactNode;
}

/** A custom control that opens the dialog in `children`. */
export function DialogTrigger({ title, renderControl, children }: DialogTriggerProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      {renderControl(() => setIsOpen(true))}
      {isOpen && (
        <DialogProvider title={title} onClose={() => setIsOpen(false)}>
          {children}
        </DialogProvider>
      )}
    </>
  );
}

/** A button that opens the dialog in `children`. */
export function DialogButton({
  children,
  ...buttonProps
}: PropsWithChildren<Omit<ButtonProps, "onPress">>): ReactNode {
  return (
    <DialogTrigger
      title={buttonProps.label}
      renderControl={(openDialog) => <Button {...buttonProps} onPress={openDialog} />}
    >
      {children}
    </DialogTrigger>
  );
}

/** Like `useAction`, but closes the dialog on success. On failure the dialog stays open to show `errorMessage`. */
export function useDialogAction<Args extends unknown[]>(
  callback: (...args: Args) => unknown,
  successMessage?: string,
): AsyncAction<Args> {
  const { onClose } = useDialog();
  return useAction((...args: Args) => Promise.resolve(callback(...args)).then(onClose), {
    successMessage,
    isErrorInline: true,
  });
}

interface DialogProps extends PropsWithChildren {
  title?: string;
  isScrollable?: boolean;
}

export function Dialog({ title, isScrollable, children }: DialogProps): ReactNode {
  const dialog = useDialog();
  const surface = useSurface();

  function handleOpenChange(isOpen: boolean): void {
    if (!isOpen) dialog.onClose();
  }

  return (
    <Modal open title={title ?? dialog.title} onOpenChange={handleOpenChange}>
      <Modal.Content scrollable={isScrollable}>
        {/* On a phone, Paseo renders the sheet elsewhere in the tree, outside the surface's provider. */}
        <SurfaceContext.Provider value={surface}>{children}</SurfaceContext.Provider>
      </Modal.Content>
    </Modal>
  );
}
