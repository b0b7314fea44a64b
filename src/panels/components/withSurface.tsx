import type { PluginSurfaceProps } from "@getpaseo/plugin/client";
import { useEffect, useMemo, type FC, type ReactNode } from "react";
import { sendLanguage } from "../api/change-feed";
import { useLocale } from "../runtime/translation";
import { bindRetainedStateToHost } from "../runtime/useRetainedState";
import { SurfaceContext } from "../ui/surface";

/** Provides the theme and the locale to `Content`. Wrap every component that is registered with Paseo in this. */
export function withSurface<Props extends PluginSurfaceProps>(Content: FC<Props>): FC<Props> {
  return function SurfaceRoot(props): ReactNode {
    const { theme, layout, navigation, host } = props;
    bindRetainedStateToHost(host.id);
    const locale = useLocale();
    useEffect(() => sendLanguage(locale), [locale]);
    // Including `locale` renders every consumer again when it changes, even inside a memoized component.
    const surface = useMemo(
      () => ({ theme, layout, navigation, locale }),
      [theme, layout, navigation, locale],
    );
    return (
      <SurfaceContext.Provider value={surface}>
        <Content {...props} />
      </SurfaceContext.Provider>
    );
  };
}
